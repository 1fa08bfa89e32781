"""The intervals that `intervals` gives. The reference values are from a prototype written apart from the library."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

import mabcs_lib as mabcs


def ends(values, **options):
    row = mabcs.intervals(pd.DataFrame({"policy": "p", "x": values}), "x", **options).iloc[0]
    return [row["low"], row["high"]]


def test_the_ends_match_the_reference():
    assert ends([1, 2, 3, 4, 10], resamples=1e6) == pytest.approx([0.85, 10.47], abs=0.04)
    assert ends(np.arange(1, 26) ** 2, resamples=2e5) == pytest.approx([145.0, 314.0], abs=0.8)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("law", "mean", "runs", "reference"),
    [
        ("normal", 0, 5, 0.95),
        ("normal", 0, 25, 0.95),
        ("exponential", 1, 5, 0.90),
        ("exponential", 1, 25, 0.93),
        ("lognormal", np.exp(0.5), 5, 0.86),
        ("lognormal", np.exp(0.5), 25, 0.91),
    ],
)
def test_the_interval_covers_the_mean_as_often_as_the_reference(law, mean, runs, reference):
    samples = 4000
    values = getattr(np.random.default_rng(0), law)(size=samples * runs) - 100  # So that no end is cut at 0.
    found = mabcs.intervals(pd.DataFrame({"sample": np.arange(samples).repeat(runs), "x": values}), "x", "sample")
    covered = ((found["low"] <= mean - 100) & (mean - 100 <= found["high"])).mean()
    error = np.sqrt(reference * (1 - reference) * (1 / samples + 1 / 2000))
    assert covered == pytest.approx(reference, abs=3 * error)


def test_intervals_match_the_normal_approximation():
    values = np.random.default_rng(0).normal(10, 2, 400)
    row = mabcs.intervals(pd.DataFrame({"policy": "p", "x": values}), "x").iloc[0]
    assert (row["mean"], row["worst"], row["runs"]) == (pytest.approx(values.mean()), values.max(), 400)
    assert row["high"] - row["low"] == pytest.approx(2 * 1.96 * values.std() / 20, rel=0.1)


def test_the_low_end_is_negative_only_if_a_value_is():
    assert ends([0, 0, 0, 1, 50])[0] == 0
    assert ends([-1e-9, 0, 0, 1, 50])[0] < -1


@pytest.mark.parametrize(("scale", "shift"), [(1e-12, 0), (1e15, 0), (1, 1e12)])
def test_the_unit_and_the_origin_do_not_matter(scale, shift):
    values = np.array([11.0, 12, 13, 14, 20])
    assert (np.array(ends(values * scale + shift)) - shift) / scale == pytest.approx(ends(values), abs=1e-3)


def test_equal_values_have_no_width():
    assert ends([0.1] * 7) == [0.1, 0.1]


@pytest.mark.parametrize("values", [[1.27], [True], [1.27, np.nan], [np.nan], [1, np.inf]])
def test_one_run_or_an_infinite_one_has_no_interval(values):
    assert np.isnan(ends(values)).all()


@pytest.mark.parametrize(
    "column", [list, lambda flags: [*flags, None], lambda flags: pd.array([*flags, None], "boolean")]
)
def test_booleans_get_the_exact_interval(column):
    assert ends(column([False] * 25)) == pytest.approx([0, 0.137], abs=5e-4)
    assert ends(column([True] * 25), confidence=0.9) == pytest.approx([0.05 ** (1 / 25), 1])
    assert ends(column([True] * 5 + [False] * 5)) == pytest.approx([0.187, 0.813], abs=5e-4)


def test_intervals_of_many_runs_need_little_memory():
    tracemalloc.start()
    mabcs.intervals(pd.DataFrame({"policy": "p", "x": np.arange(200_000.0)}), "x", resamples=200)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6
