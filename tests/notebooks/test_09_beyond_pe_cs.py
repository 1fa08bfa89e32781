"""What notebook 09 relies on and does not show: its plain form, its rescored runs, and the policies left out."""

import math
import re

import nbformat
import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import rel_entr

import mabcs_lib as mabcs
from tests.helpers import ROOT


def cells(name, kind):
    notebook = nbformat.read(ROOT / "notebooks" / name, as_version=4)
    return [cell for cell in notebook.cells if cell.cell_type == kind]


def on_hard_instances(policies, count, horizon, runs):
    return mabcs.sweep(*mabcs.hard_problems(count, 0), policies, horizon, runs, n_jobs=1, paired=True, independent=True)


def divergence(p, q):
    return rel_entr(p, q) + rel_entr(1 - p, 1 - q)


def plain_form_by_search(n, m, g):
    """The plain form's next arm, from the notebook's prose. Every minimum over x is a numerical search."""

    def evidence(i, j):
        def moved(x):
            return n[i] * divergence(m[i], g * x) + n[j] * divergence(m[j], x)

        return minimize_scalar(moved, bounds=(1e-12, 1 - 1e-12), options={"xatol": 1e-13}).fun

    top = m.argmax()
    leader = np.argmax(m >= g * m[top])
    indices = np.full(len(m), np.inf)
    for k in range(leader):
        indices[k] = evidence(k, top) + math.log(min(n[k], n[top]))
    if m[leader] < g:
        for k in range(leader + 1, len(m)):
            indices[k] = evidence(leader, k) + math.log(min(n[k], n[leader]))

    doubted = indices.argmin()
    if indices[doubted] >= math.log(n.sum()):
        return leader
    if doubted > leader:
        return min(doubted, leader, key=n.take)
    witness = min(doubted, top, key=n.take)
    log_r = np.log(n) + n * divergence(m, m[top])
    return log_r.argmin() if log_r.min() < math.log(n[witness] / 50) else witness


def functions_of_the_notebook():
    notebook = {"math": math}
    for cell in cells("09_beyond_pe_cs.ipynb", "code"):
        if re.search(r"^def (evidence|doubts|choose|choose_by_price)\(", cell.source, re.MULTILINE):
            exec(cell.source, notebook)
    return notebook


def test_with_the_tuned_constants_the_notebooks_full_form_is_the_librarys():
    """So the untuned form differs from CS-IMED in those three constants, and in nothing else."""
    choose_by_price = functions_of_the_notebook()["choose_by_price"]
    luck = np.random.default_rng(0)
    for _ in range(300):
        counts = np.exp(luck.uniform(0, 9, 5)).astype(int)
        sums = counts * luck.uniform(0.6, 0.95, 5)
        costs = [*np.sort(luck.random(4)), 1.0]
        alpha = luck.uniform(0, 0.2)
        policy = mabcs.make_policy("cs-imed", dict(enumerate(costs)), mabcs.SubsidizedBest(alpha))
        for arm in range(5):
            policy.observe(arm, counts[arm], sums[arm])
        estimates = (sums + 0.5) / (counts + 1)
        arm = choose_by_price(counts.tolist(), estimates.tolist(), 1 - alpha, costs, payback=10, caution=5, b=1.15)
        assert arm == policy.next_block()[0]


def test_the_notebooks_plain_form_chooses_as_its_prose_says():
    notebook = functions_of_the_notebook()
    luck = np.random.default_rng(0)
    for _ in range(300):
        counts = np.exp(luck.uniform(0, 9, 5)).astype(int)
        estimates = luck.uniform(0.6, 0.95, 5)
        g = luck.uniform(0.8, 1)
        assert notebook["choose"](counts.tolist(), estimates.tolist(), g) == plain_form_by_search(counts, estimates, g)


@pytest.mark.parametrize("policy", ["cs-ts", "cs-imed"])
def test_runs_can_be_scored_again_in_another_unit_of_cost(policy):
    instances, constraints = mabcs.hard_problems(10, 0)
    cheaper = [mabcs.Instance(instance.means, instance.costs / 100) for instance in instances]
    size = {"horizon": 1e4, "runs": 2, "n_jobs": 1, "paired": True, "independent": True}
    before = mabcs.sweep(instances, constraints, policy, **size)
    after = mabcs.sweep(cheaper, constraints, policy, **size)
    assert np.allclose(after["cost_regret"], before["cost_regret"] / 100)
    assert np.allclose(after["quality_regret"], before["quality_regret"])


def test_of_the_other_built_in_policies_thompson_sampling_is_the_rival_to_beat():
    table = on_hard_instances(mabcs.policies_for(mabcs.SubsidizedBest(0.1)), count=40, horizon=1e5, runs=1)
    ratios = mabcs.head_to_head(table, "cs-ts").drop("cs-imed")
    assert (ratios["low"] > 1).all()


@pytest.mark.slow
def test_a_larger_doubt_costs_regret_on_the_typical_instance():
    forms = [mabcs.with_options("cs-imed", f"doubt = {b}", doubt=b) for b in (1, 1.15, 1.5, 2)]
    ratios = mabcs.head_to_head(on_hard_instances(forms, count=200, horizon=1e6, runs=5), "doubt = 1")
    assert ratios["geometric_mean"].is_monotonic_increasing
    assert (ratios["low"] > 1).all()


def test_the_loss_to_a_tuned_rule_is_quoted_from_notebook_17():
    prose = " ".join(cell.source for cell in cells("09_beyond_pe_cs.ipynb", "markdown"))
    quoted = re.search(r"CS-IMED has ([\d.]+) times", prose).groups()
    outputs = [output for cell in cells("17_your_own_policy.ipynb", "code") for output in cell.outputs]
    printed = "\n".join(output.get("text") or output.get("data", {}).get("text/plain", "") for output in outputs)
    rows = [re.findall(r"\d[\d.]*", line) for line in printed.splitlines() if "cs-imed" in line.lower()]
    assert any(set(quoted) <= set(row) for row in rows)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "threshold"), [("sigfox", 0.85), ("swe-bench", 0.7), ("aider", 0.8)])
def test_the_advice_for_a_fixed_threshold_holds_on_problems_that_the_notebook_does_not_show(name, threshold):
    policies = ["cs-lucb", "cs-imed", "ft-ucb"]
    table = mabcs.sweep(mabcs.load_instance(name), mabcs.FixedThreshold(threshold), policies, 2e6, 300, 3, n_jobs=1)
    regret = table.groupby("policy")["total_regret"]
    assert regret.max().idxmin() == "cs-lucb"
    assert regret.median()["cs-lucb"] < 2 * regret.median().min()
