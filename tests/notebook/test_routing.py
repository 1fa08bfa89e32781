"""The model in use, and evaluations drawn from an instance."""

import numpy as np
import pandas as pd
import pytest

import mabcs_lib as mabcs
from mabcs_lib.notebook import draw_scores, model_in_use


def scores_of(models, tasks):
    return draw_scores(models, tasks, np.random.default_rng(0), evaluations=2000)


@pytest.mark.parametrize(
    ("means", "costs", "expected"),
    [
        ([0.69, 0.7, 0.8, 0.9], [1, 2, 3, 4], 1),  # The third best, which the cheapest can replace.
        ([0.88, 0.9], [1, 5], 1),
        ([0.9, 0.88], [1, 5], 1),
        ([0.55, 0.9, 0.93], [0, 1, 5], 2),  # The third best is free.
        ([0.55, 0.71, 0.93], [0, 1, 5], 2),  # No model can be replaced.
    ],
)
def test_the_default_model_in_use_leaves_something_to_save_if_one_can(means, costs, expected):
    assert model_in_use(None, mabcs.Instance(means, costs), alpha=0.05) == expected


def test_a_named_model_is_the_one_in_use():
    assert model_in_use("0", mabcs.Instance([0.88, 0.9], [1, 5]), alpha=0.05) == 0


def test_models_that_agree_on_every_task_agree_in_every_evaluation():
    passes = [1] * 70 + [0] * 30
    sheet = pd.DataFrame({"large": passes, "poor": 0, "small": passes})
    scores = scores_of(mabcs.Instance.from_frame(sheet, costs={"poor": 1, "small": 2, "large": 5}), tasks=400)
    poor, small, large = scores.T
    assert (poor == 0).all() and (small == large).all()
    assert small.mean() == pytest.approx(0.7, abs=0.003)
    assert small.std() == pytest.approx(np.sqrt(0.7 * 0.3 / 400), rel=0.06)


def test_without_tasks_each_model_is_drawn_on_its_own():
    scores = scores_of(mabcs.Instance([0.7, 0.7], [1, 5]), tasks=400)
    assert abs(np.corrcoef(scores.T)[0, 1]) < 0.08
    assert scores.std(axis=0) == pytest.approx(np.sqrt(0.7 * 0.3 / 400), rel=0.06)


def test_graded_scores_are_not_drawn_as_coin_flips():
    log = pd.DataFrame({"arm": "judged", "reward": [68, 72], "cost": 1})
    scores = scores_of(mabcs.Instance.from_frame(log, out_of=100), tasks=100)
    assert scores.mean() == pytest.approx(0.7, abs=0.001)
    assert scores.std() == pytest.approx(0.02 / 10, rel=0.06)


def test_models_that_ran_different_tasks_each_get_about_the_number_asked_for():
    rewards = [0, 1] * 100
    log = pd.DataFrame({"task": range(200), "arm": ["small"] * 100 + ["large"] * 100, "reward": rewards})
    log.loc[199, "task"] = 1  # They share one.
    scores = scores_of(mabcs.Instance.from_frame(log, task="task", costs={"small": 1, "large": 5}), tasks=400)
    assert scores.mean(axis=0) == pytest.approx(0.5, abs=0.003)
    assert scores.std(axis=0) == pytest.approx(0.5 / 20, rel=0.06)


def test_on_swe_bench_a_pick_is_right_as_often_as_the_verdict_thinks_likely():
    models = mabcs.load_instance("swe-bench-tasks")
    near_best = mabcs.SubsidizedBest(0.05)
    scores = scores_of(models, tasks=500)
    picks = (scores >= 0.95 * scores.max(axis=1, keepdims=True)).argmax(axis=1)
    optimal = near_best.solve(models).optimal
    chance = mabcs.decide(models, near_best).table["chance"][optimal]
    assert (picks == optimal).mean() == pytest.approx(chance, abs=0.01)


def test_gaussian_arms_are_refused():
    with pytest.raises(ValueError, match="Gaussian"):
        scores_of(mabcs.Instance([0.7], [1], sigma=1), tasks=10)
