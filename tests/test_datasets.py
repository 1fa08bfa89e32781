import warnings

import pandas as pd
import pytest

import mabcs_lib as mabcs
from tests.helpers import OUTCOMES, needs_outcomes
from tests.practice.verdicts.helpers import SWE, SWE_TASKS


@pytest.mark.parametrize("name", mabcs.BUNDLED)
def test_every_bundled_instance_takes_a_tuple_to_exclude(name):
    arms = mabcs.load_instance(name).names
    with warnings.catch_warnings(action="error"):
        assert mabcs.load_instance(name, exclude=arms[:2]).names == arms[2:]
    for stray in ({"exclude": ("nobody",)}, {"costs": {"nobody": 1}}):
        with pytest.raises(ValueError, match="'nobody'"):
            mabcs.load_instance(name, **stray)
    assert mabcs.load_instance(name, costs={arms[0]: 99}).names[-1] == arms[0]


@needs_outcomes
def test_the_bundled_tasks_are_the_sources():
    source = pd.read_csv(OUTCOMES).pivot(index="task", columns="model", values="reward")
    assert (SWE_TASKS.to_numpy() == source[list(SWE.names)].to_numpy()).all()


def test_the_bundled_tasks_add_up_to_swe_bench():
    totals = mabcs.load_instance("swe-bench")
    assert SWE.names == totals.names and (SWE.costs == totals.costs).all() and (SWE.trials == 500).all()
    assert SWE.means == pytest.approx(totals.means)


def test_an_unknown_instance_lists_the_bundled_ones_and_says_where_it_looked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError, match=f"'movielense'.*{tmp_path}.*'movielens'"):
        mabcs.load_instance("movielense")


@pytest.mark.parametrize(
    ("name", "arms", "best", "mean"),
    [
        ("movielens", 20, "Film-Noir", 0.785),
        ("goodreads", 8, "Genre 6", 0.712),
        ("swe-bench", 24, "Claude 4.5 Opus medium (20251101)", 372 / 500),
        ("aider", 51, "gpt-5 (high)", 198 / 225),
        ("sigfox", 10, "-3 to 0 dB", 436 / 470),
        ("movielens-stars", 20, "Film-Noir", 3.920115 / 5),
    ],
)
def test_bundled_instances_load_from_any_folder(name, arms, best, mean, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    instance = mabcs.load_instance(name)
    assert (len(instance), instance.names[instance.means.argmax()]) == (arms, best)
    assert instance.means.max() == pytest.approx(mean)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"out_of": 5}, "out_of does not apply"), ({"arm": "genre"}, "arm does not"), ({"cots": 1}, "'cots' is not a")],
)
def test_the_star_ratings_refuse_a_keyword_that_they_cannot_honour(options, message):
    with pytest.raises(ValueError, match=message):
        mabcs.load_instance("movielens-stars", **options)
