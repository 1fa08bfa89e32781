"""Speed and memory. tests/README.md has the figures.

To time another checkout with these same sections, put it first on the path:

    PYTHONPATH=../other python tests/benchmark.py main
"""

import argparse
import importlib.util
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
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
LOG_SIZES = [(3, 200, 21), (20, 10_000, 3)]  # Arms, tasks, and how many timings to take.


def seconds(work, repeats=3, timer=time.process_time):
    """The median of some timings. They are of CPU time, which other programs disturb less than the clock's."""
    return statistics.median(timeit.repeat(work, timer=timer, number=1, repeat=repeats))


def peak_megabytes(work):
    tracemalloc.start()
    work()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def simulation():
    """A run of 5e6 pulls on one core, averaged over α, against the first 40,000 pulls of a plain loop, scaled up."""
    subsidies = [mabcs.SubsidizedBest(step / 20) for step in range(1, 10)]
    loops = {"pe-cs": plain.pe_cs, "cs-ucb": plain.cs_ucb, "cs-etc": plain.cs_etc, "cs-ts": plain.cs_ts}
    for name, runs in {"pe-cs": 50, "cs-ucb": 20, "cs-etc": 100, "cs-ts": 1, "cs-imed": 30, "cs-lucb": 50}.items():
        sweep = partial(mabcs.sweep, GENRES, subsidies, name, n_jobs=1, independent=False, progress=False)
        sweep(1e5, 1)  # Loads the compiled kernels.
        fast, slow = seconds(partial(sweep, HORIZON, runs)) / runs / len(subsidies), np.nan
        if name in loops:
            slow = 125 * seconds(partial(loops[name], np.random.default_rng(0), GENRES.means, 0.75, HORIZON, 40_000))
        yield {"policy": name, "ms a run": 1e3 * fast, "plain loop, s": slow, "ratio": slow / fast}


def live():
    """One select and one update on 20 arms, over a policy's first 20,000 requests."""
    means, rng = dict(zip(GENRES.names, GENRES.means, strict=True)), np.random.default_rng(0)

    def serve(start, requests):
        select, update = start()
        for luck in rng.random(requests).tolist():
            arm = select()
            update(arm, int(luck < means[arm]))

    def start_ours(name, constraint):
        policy = mabcs.make_policy(name, COSTS, constraint, HORIZON, seed=0)
        return policy.select, policy.update

    def start_theirs():
        from pybandits.smab import SmabBernoulliCC

        rival = SmabBernoulliCC.cold_start(action_ids_cost=COSTS, subsidy_factor=0.1)
        return lambda: rival.predict()[0][0], lambda arm, reward: rival.update([arm], [reward])

    constraints = (mabcs.KnownReference("Drama"), mabcs.FixedThreshold(0.73), NEAR_BEST)
    fitting = {name: constraint for constraint in constraints for name in mabcs.policies_for(constraint)}
    starts = {name: (partial(start_ours, name, constraint), 20_000) for name, constraint in fitting.items()}
    if importlib.util.find_spec("pybandits"):
        starts["pybandits"] = (start_theirs, 2000)  # Its time does not change with its history.
    # In turn, so that a slow spell of the machine falls on all alike.
    rounds = [
        {name: 1e6 * seconds(partial(serve, *start), 1) / start[1] for name, start in starts.items()} for _ in range(5)
    ]
    medians = pd.DataFrame(rounds).median()
    for name, ours in medians.items():
        yield {"policy": name, "µs": ours, "ratio": medians.get("pybandits", np.nan) / ours}


def graded_log(arms, tasks):
    """Every arm passes or fails every task. Costlier arms pass a little more often."""
    rng = np.random.default_rng(0)
    arm = np.repeat(np.arange(arms), tasks)
    task = np.tile(np.arange(tasks), arms)
    chance = rng.beta(7, 3, tasks)[task] * np.linspace(0.85, 1, arms)[arm]
    reward = (rng.random(len(arm)) < chance).astype(int)
    log = pd.DataFrame({"arm": arm, "task": task, "reward": reward, "cost": arm + rng.random(len(arm))})
    return log.assign(arm=log["arm"].map("model {}".format))


def load_log():
    """`load_instance` of a CSV log with a row for each task and arm."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "log.csv")
        for arms, tasks, repeats in LOG_SIZES:
            graded_log(arms, tasks).to_csv(path, index=False)
            load = partial(mabcs.load_instance, path, task="task")
            load()  # Imports what it needs.
            yield {"arms": arms, "tasks": tasks, "ms": 1e3 * seconds(load, repeats)}


def decide():
    """The verdict on a log, and that of a router which has as many rewards: whether it is certain, and its text."""
    for arms, tasks, repeats in LOG_SIZES:
        log = mabcs.Instance.from_frame(graded_log(arms, tasks), task="task")
        costs = dict(zip(log.names, log.costs.tolist(), strict=True))
        router = mabcs.make_policy("cs-lucb", costs, NEAR_BEST, evidence=log)
        for source, judge in {"log": partial(mabcs.decide, log, NEAR_BEST), "router": router.decide}.items():
            str(judge())  # Loads the compiled kernels.
            certain = seconds(lambda judge=judge: judge().certain, 5 * repeats)
            printed = seconds(lambda judge=judge: str(judge()), repeats)
            yield {"of": source, "arms": arms, "tasks": tasks, "certain, ms": 1e3 * certain, "text, ms": 1e3 * printed}


def intervals():
    """`intervals` at every checkpoint of 25 runs of four policies, and on one group of 200,000 runs."""
    policies = ["pe-cs", "cs-ucb", "cs-etc", "cs-imed"]
    result = mabcs.simulate(GENRES, NEAR_BEST, policies, HORIZON, n_jobs=1, progress=False)
    many = pd.DataFrame({"policy": "one", "run": range(200_000)})
    many["cost_regret"] = np.random.default_rng(0).lognormal(size=len(many))
    cases = {"a result's regret": (result.regret, ["policy", "t"], 11), "200,000 runs": (many, "policy", 3)}
    for name, (table, by, repeats) in cases.items():
        work = partial(mabcs.intervals, table, "cost_regret", by)
        yield {"of": name, "ms": 1e3 * seconds(work, repeats), "peak MB": peak_megabytes(work)}


def scaling():
    """Time and peak traced memory at ten times the usual size, over those of 20 arms and 5e6 pulls."""
    wide = mabcs.Instance(np.tile(GENRES.means, 10) - np.repeat(np.arange(10), 20) / 200, np.tile(GENRES.costs, 10))
    sizes = {"200 arms": (wide, HORIZON, 1), "10× runs": (GENRES, HORIZON, 10)}
    for name, runs in {"pe-cs": 25, "cs-ucb": 10, "cs-etc": 25, "cs-imed": 10, "cs-lucb": 10, "cs-ts": 1}.items():

        def cost(instance, horizon, times, name=name, runs=runs):
            work = partial(mabcs.simulate, instance, NEAR_BEST, name, horizon, runs * times, n_jobs=1, progress=False)
            return np.array([seconds(work), peak_megabytes(work)])

        mabcs.simulate(GENRES, NEAR_BEST, name, 1e5, runs=1, n_jobs=1)
        usual = cost(GENRES, HORIZON, 1)
        ratios = {size: "{:.1f} / {:.1f}".format(*cost(*arguments) / usual) for size, arguments in sizes.items()}
        yield {"policy": name, "s": usual[0], "MB": usual[1], **ratios}


def ratings():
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
            yield {"reader": name, **in_a_process(call)}


def in_a_process(call):
    """The median time and peak memory of a call, over three processes."""
    script = f"import re, timeit, pandas as pd, mabcs_lib as mabcs; t = timeit.timeit(lambda: {call}, number=1)"
    script += "; print(t, int(re.search(r'VmHWM:\\s*(\\d+)', open('/proc/self/status').read())[1]) / 1024)"
    command = [sys.executable, "-P", "-c", script]  # Without -P, the current folder would come before PYTHONPATH.
    runs = [subprocess.check_output(command).split() for _ in range(3)]
    return dict(zip(["s", "peak MB (Linux)"], np.median(np.array(runs, float), axis=0), strict=True))


def huge_logs():
    """Load a generated log of a million rows, and print its verdict. Every score and cost is distinct."""
    rng, rows = np.random.default_rng(0), 1_000_000
    cases = [(20, False, suffix, "task='id'") for suffix in ("csv", "jsonl", "parquet")]
    cases += [(20, True, "csv", "task='id'"), (200, True, "csv", "task='id'"), (20, True, "csv", "")]
    for arms, are_shared, suffix, named in cases:
        arm = np.arange(rows) % arms
        task = np.arange(rows) // arms if are_shared else np.arange(rows)
        reward = rng.beta(7, 3, rows)[task] * rng.uniform(0.9, 1, arms)[arm] * rng.uniform(0.9, 1, rows)
        log = pd.DataFrame({"arm": arm, "id": task}).map("no. {}".format)
        log = log.assign(reward=reward, cost=rng.random(rows) + arm)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"log.{suffix}")
            as_lines = partial(log.to_json, orient="records", lines=True)
            {"csv": log.to_csv, "jsonl": as_lines, "parquet": log.to_parquet}[suffix](path)
            call = f"str(mabcs.decide(mabcs.load_instance({str(path)!r}, {named}), mabcs.SubsidizedBest(0.001)))"
            yield {
                "arms": arms,
                "shared tasks": are_shared,
                "named": bool(named),
                "format": suffix,
                **in_a_process(call),
            }


def own_rule():
    """CS-UCB on MovieLens as a reader would write it, in µs a pull on one core; then 25 runs of 5e6 on all cores."""

    def function(seen, rng):
        upper = np.minimum(seen.means + np.sqrt(2 * np.log(seen.horizon) / seen.counts), 1)
        return np.argmax(upper >= seen.g * upper[seen.first_gate :].max())

    class AsPolicy(mabcs.Policy):
        def next_block(self):
            if block := self.least_sent_below(1):
                return block
            upper = np.minimum(self.means + np.sqrt(2 * np.log(self.horizon) / self.received), 1)
            return np.argmax(upper >= self.constraint.factor * upper[self.first_gate :].max()), 1

    class Subclass(mabcs.policies.CSUCB):
        pass

    compiled = mabcs.compiled_policy(function)
    ways = {
        "compiled_policy": (compiled, 2_000_000),
        "Policy": (AsPolicy, 30_000),
        "CSUCB's subclass": (Subclass, 30_000),
    }

    def per_pull(policy, pulls):
        run = partial(mabcs.simulate, GENRES, NEAR_BEST, policy, pulls, runs=1, n_jobs=1, progress=False)
        return 1e6 * seconds(run, 1) / pulls

    per_pull(compiled, 100)  # Compiles.
    rounds = pd.DataFrame([{name: per_pull(*way) for name, way in ways.items()} for _ in range(7)])  # In turn.
    for name, times in rounds.items():
        ratios = times / rounds["compiled_policy"]
        yield {"as": name, "µs": times.median(), "ratio": ratios.median(), "low": ratios.min(), "high": ratios.max()}
    whole = partial(mabcs.simulate, GENRES, NEAR_BEST, compiled, HORIZON, runs=25, progress=False)
    yield {"as": "the paper's scale", "s": seconds(whole, 1, time.perf_counter)}


MAIN = [simulation, live, load_log, decide, intervals]  # Each takes seconds.
LONG = [scaling, own_rule, ratings, huge_logs]  # Each takes minutes.


def main():
    choices = {"main": MAIN, "all": MAIN + LONG} | {section.__name__: [section] for section in MAIN + LONG}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sections", nargs="*", default=["all"], help=f"any of {', '.join(choices)}")
    names = parser.parse_args().sections
    if unknown := [name for name in names if name not in choices]:
        parser.error(f"there is no section {unknown[0]!r}: choose from {', '.join(choices)}")
    print(f"Timing {Path(mabcs.__file__).parent}\n")
    for name in names:
        for section in choices[name]:
            table = pd.DataFrame(section()).to_string(index=False, float_format="{:,.2f}".format)
            print(f"{section.__name__}: {section.__doc__}\n{table}\n", flush=True)


if __name__ == "__main__":
    main()
