"""A verdict's numbers, with a row an arm."""

import math

import numpy as np
import pandas as pd

from .findings import Findings
from .proofs import PairedTest


def make_table(findings: Findings) -> pd.DataFrame:
    """`Verdict.table`, which explains the columns."""
    worst_losses = [findings.worst_loss(arm) for arm in range(len(findings.arms))]
    columns = {
        "arm": findings.arms,
        "cost": findings.costs,
        "trials": findings.trials,
        "mean": findings.means,
        "low": findings.intervals.low,
        "high": findings.intervals.high,
        "status": [_status(findings, arm) for arm in range(len(findings.arms))],
        "chance": findings.chances["optimal"],
        "safe": findings.is_safe,
        "worst_loss": worst_losses,
        "chance_feasible": findings.chances["feasible"],
        "one_look_loss": [_one_look_loss(findings, arm, worst) for arm, worst in enumerate(worst_losses)],
    }
    return pd.DataFrame(columns)


def _status(findings: Findings, arm: int) -> str:
    if findings.certain and arm == findings.chosen:
        return "optimal"
    if findings.test.ruled_out[arm] and not findings.withheld:
        return "ruled out"
    return "open"


def _one_look_loss(findings: Findings, arm: int, worst_loss: float) -> float:
    from . import one_look  # SciPy is slow to import, and only the table needs it.

    if findings.withheld or math.isnan(worst_loss):
        return worst_loss
    best_first = np.argsort(-findings.means)
    other_gates = best_first[findings.is_gate[best_first] & (best_first != arm)]
    risk = findings.delta / max(len(findings.arms) - 1, 1)
    if isinstance(findings.test, PairedTest):
        tails = one_look.paired_tails(findings.test.tasks, arm, other_gates, risk)
    else:
        tails = one_look.unpaired_tails(findings.trials, np.nan_to_num(findings.means), arm, other_gates)
    return one_look.one_look_loss(tails, risk, worst_loss)
