"""Speed and memory: `make bench`, or `python tests/benchmark.py SECTION...`. tests/README.md has the figures."""

import importlib.util
import subprocess
import sys
import tempfile
import time
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import plain

import mabcs_lib as mabcs

GENRES = mabcs.load_instance("movielens")
COSTS = dict(zip(GENRES.names, GENRES.costs.tolist(), strict=True))
NEAR_BEST = mabcs.SubsidizedBest(0.1)
HORIZON = 5_000_000


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def peak_megabytes(work):
    tracemalloc.start()
    work()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def simulation():
    """A run of 5e6 pulls on one core, averaged over α, against one whole run of a plain loop."""
    subsidies = [mabcs.SubsidizedBest(step / 20) for step in range(1, 10)]
    loops = {"pe-cs": plain.pe_cs, "cs-ucb": plain.cs_ucb, "cs-etc": plain.cs_etc, "cs-ts": plain.cs_ts}
    for name, runs in {"pe-cs": 200, "cs-ucb": 50, "cs-etc": 200, "cs-ts": 10, "cs-imed": 50}.items():
        sweep = partial(mabcs.sweep, GENRES, subsidies, name, n_jobs=1, progress=False)
        sweep(1e5, 1)  # Loads the compiled kernels.
        fast, slow = seconds(partial(sweep, HORIZON, runs)) / runs / len(subsidies), np.nan
        if name in loops:
            slow = seconds(partial(loops[name], np.random.default_rng(0), GENRES.means, 0.75, HORIZON, HORIZON))
        yield {"policy": name, "ms a run": 1e3 * fast, "plain loop, s": slow, "ratio": slow / fast}


def live():
    """One select and one update on 20 arms, over a policy's first 20,000 requests."""
    means, rng = dict(zip(GENRES.names, GENRES.means, strict=True)), np.random.default_rng(0)

    def serve(select, update, requests):
        for luck in rng.random(requests).tolist():
            arm = select()
            update(arm, int(luck < means[arm]))

    def microseconds(select, update, requests=20_000):
        serve(select, update, 100)
        return 1e6 * seconds(partial(serve, select, update, requests)) / requests

    theirs = np.nan
    if importlib.util.find_spec("pybandits"):
        from pybandits.smab import SmabBernoulliCC

        rival = SmabBernoulliCC.cold_start(action_ids_cost=COSTS, subsidy_factor=0.1)
        theirs = microseconds(lambda: rival.predict()[0][0], lambda arm, reward: rival.update([arm], [reward]))
        yield {"policy": "pybandits", "µs": theirs, "ratio": 1}
    constraints = (mabcs.KnownReference("Drama"), mabcs.FixedThreshold(0.73), NEAR_BEST)
    for name, constraint in {name: c for c in constraints for name in mabcs.policies_for(c)}.items():
        policy = mabcs.make_policy(name, COSTS, constraint, HORIZON, seed=0)
        ours = microseconds(policy.select, policy.update)
        yield {"policy": name, "µs": ours, "ratio": theirs / ours}


def scaling():
    """Time and peak traced memory at ten times the usual size, over those of 20 arms, 100 runs and 5e6 pulls."""
    wide = mabcs.Instance(np.tile(GENRES.means, 10) - np.repeat(np.arange(10), 20) / 200, np.tile(GENRES.costs, 10))
    sizes = {"200 arms": (wide, HORIZON, 1), "10× runs": (GENRES, HORIZON, 10), "T = 5e7": (GENRES, 5e7, 1)}
    for name, runs in {"pe-cs": 100, "cs-ucb": 100, "cs-etc": 100, "cs-imed": 100, "cs-ts": 20}.items():

        def cost(instance, horizon, times, name=name, runs=runs):
            work = partial(mabcs.simulate, instance, NEAR_BEST, name, horizon, runs * times, n_jobs=1, progress=False)
            return np.array([seconds(work), peak_megabytes(work)])

        mabcs.simulate(GENRES, NEAR_BEST, name, 1e5, runs=1, n_jobs=1)
        usual = cost(GENRES, HORIZON, 1)
        larger = sizes | ({"T = 1e12": (GENRES, 1e12, 1)} if name in ("pe-cs", "cs-imed") else {})
        ratios = {size: "{:.1f} / {:.1f}".format(*cost(*arguments) / usual) for size, arguments in larger.items()}
        yield {"policy": name, "s": usual[0], "MB": usual[1], **ratios}


def loading():
    """`load_movielens` on 25 million generated ratings, in a process of its own, against one bare `read_csv`."""
    rng, films, rows = np.random.default_rng(0), 62_000, 1_000_000
    with tempfile.TemporaryDirectory() as folder:
        genres = ["|".join(rng.choice(GENRES.names, 2, replace=False)) for _ in range(films)]
        titles = pd.DataFrame({"movieId": range(films), "title": "Film, The (1990)", "genres": genres})
        titles.to_csv(Path(folder, "movies.csv"), index=False)
        columns = rng.integers([1, 0, 1, 10**9], [162_000, films, 11, 16 * 10**8], (rows, 4))
        million = "".join(f"{user},{film},{half / 2},{when}\n" for user, film, half, when in columns.tolist())
        with Path(folder, "ratings.csv").open("w") as file:
            file.writelines(["userId,movieId,rating,timestamp\n", *[million] * 25])
        readers = {"load_movielens": f"mabcs.load_movielens({folder!r})", "read_csv": f"pd.read_csv({file.name!r})"}
        for name, call in readers.items():
            script = "import resource, timeit, pandas as pd, mabcs_lib as mabcs"
            script += f"; t = timeit.timeit(lambda: {call}, number=1)"
            script += "; print(t, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)"
            took, megabytes = map(float, subprocess.check_output([sys.executable, "-c", script]).split())
            yield {"reader": name, "s": took, "peak MB (Linux)": megabytes}


if __name__ == "__main__":
    sections = {section.__name__: section for section in (loading, live, simulation, scaling)}
    for chosen in sys.argv[1:] or sections:
        table = pd.DataFrame(sections[chosen]())
        print(sections[chosen].__doc__, table.to_string(index=False, float_format="{:,.1f}".format), "", sep="\n")
