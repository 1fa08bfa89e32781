import pandas as pd
import pytest

import mabcs_lib as mabcs
from tests.helpers import CONSTRAINTS, words
from tests.practice.verdicts.helpers import GEMINI, SONNET, SWE, evaluated

BEST = CONSTRAINTS[0]


def test_the_sentences_come_in_order_and_tell_good_enough_from_cheapest():
    verdict = mabcs.decide(SWE, mabcs.KnownReference(SONNET, 0.05))
    row = verdict.table.set_index("arm").loc[GEMINI]
    assert row["chance"] == pytest.approx(0.68, abs=0.02) and row["chance_feasible"] > 0.99
    parts = ["Use Gemini 3", "17.6% less", "not proven safe", "at most 5.8%", "over 99%", "Something cheaper", "even"]
    places = [words(verdict).index(part) for part in parts]
    assert places == sorted(places)


@pytest.mark.parametrize("means", [[0.88, 0.92], [0.92, 0.88]])
def test_the_better_of_two_arms_of_one_cost_is_named(means):
    decided = mabcs.decide(evaluated(500, means, [1, 1]), BEST)
    assert decided.arm == "a"
    assert ("b costs the same and looks better" in words(decided)) == (means[1] > means[0])


def test_each_sentence_is_true_at_the_edges():
    assert "Something no more expensive might do" in words(mabcs.decide(evaluated(100, [0.7, 0.9], [1, 1]), BEST))
    assert "99.9% less" in words(mabcs.decide(evaluated(100, [0.89, 0.9], [1e-5, 1]), BEST))
    costs, fixed = {"a": 1, "b": 2, "c": 3}, mabcs.FixedThreshold(0.5)
    assert words(mabcs.make_policy("cs-lucb", costs, fixed).decide()).startswith("There is no reward yet")
    known = pd.DataFrame({"arm": ["b"], "trials": [500], "mean": [0.8]})
    assert mabcs.make_policy("cs-lucb", costs, fixed, evidence=known).decide().paragraphs[-2].endswith("First try a.")
