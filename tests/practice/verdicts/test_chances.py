import numpy as np
import pandas as pd
import pytest
from scipy import stats

import mabcs_lib as mabcs
from tests.helpers import CONSTRAINTS, OUTCOMES, needs_outcomes
from tests.practice.verdicts.helpers import evaluated

BEST = CONSTRAINTS[0]


def test_three_passes_of_three_are_no_certainty_and_both_functions_give_the_same_chances():
    arms, constraint = evaluated(3, [1, 1], [1, 2]), mabcs.FixedThreshold(0.8)
    shares = mabcs.bootstrap_optimal_arm(arms, constraint, seed="0")  # As papermill may pass it.
    assert shares["a"] == pytest.approx(stats.beta(3.5, 0.5).sf(0.8), abs=0.015)
    assert shares[["a", "b"]].tolist() == mabcs.decide(arms, constraint).table["chance"].tolist()
    assert mabcs.bootstrap_optimal_arm(evaluated(10**6), BEST).to_dict() == {"b": 1.0}


@pytest.mark.parametrize(("rows", "options"), [(40, {}), (400, {}), (400, {"task": "id"}), (12_000, {"task": "id"})])
def test_every_shortcut_gives_the_chances_of_the_plain_bayesian_bootstrap(rows, options):
    rng = np.random.default_rng(0)
    scores = rng.beta(8, 2, rows)
    bar = scores.mean() - 0.8 * scores.std() / rows**0.5
    weights = rng.standard_gamma([*np.ones(rows), 0.5, 0.5], (1500, rows + 2))
    expected = (weights @ [*scores, 1, 0] / weights.sum(axis=1) >= bar).mean()
    log = mabcs.Instance.from_frame(
        pd.DataFrame({"arm": "a", "reward": scores, "cost": 1, "id": range(rows)}), **options
    )
    assert mabcs.decide(log, mabcs.FixedThreshold(bar)).table["chance"][0] == pytest.approx(expected, abs=0.04)


@needs_outcomes
@pytest.mark.parametrize(("dropped", "chances"), [([], (0.68, 0.99)), (["task"], (0.51, 0.89))])
def test_chances_on_swe_bench_match_the_reference(dropped, chances):
    log = mabcs.Instance.from_frame(pd.read_csv(OUTCOMES).drop(columns=dropped), arm="model", cost="cost_usd")
    constraints = (mabcs.KnownReference("Claude 4.5 Sonnet (20250929)", 0.05), mabcs.SubsidizedBest(0.05))
    found = [mabcs.decide(log, c).table.set_index("arm")["chance"] for c in constraints]
    assert [chance["Gemini 3 Pro Preview (2025-11-18)"] for chance in found] == pytest.approx(chances, abs=0.02)
