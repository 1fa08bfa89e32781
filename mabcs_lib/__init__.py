"""Bandits with cost subsidy: find the cheapest arm that is good enough. The notebooks are the manual.

The paper is in six files. Read them in this order: `constraints`, `instance`, `policies/base`, `policies/pairwise`,
`policies/baselines` and `movielens`. `simulator/` reruns its experiments, and `bounds/` computes its theorems.

`plots/` and `notebook/` serve the notebooks, and `files/` reads a reader's own data. `practice/` has what an engineer
needs beyond the paper. The book's API page lists what is offered, and every other path is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from . import policies
from .constraints import Constraint, FixedThreshold, KnownReference, SubsidizedBest, optimal_by_alpha
from .datasets import BUNDLED, load_instance
from .instance import Instance
from .movielens import download_movielens, load_movielens
from .policies import Policy, compiled_policy, policies_for, with_options
from .simulator.engine import play
from .simulator.results import Result, __version__
from .simulator.simulation import simulate, sweep
from .simulator.storage import load_results, save_results, sweep_settings
from .simulator.summaries import break_even, head_to_head, intervals, savings, side_by_side, summarize
from .synthetic import hard_problems, toy_instance, two_arm_instance

if TYPE_CHECKING:
    from . import bounds, plots
    from .practice.router.router import Router, make_policy, policy_from_json
    from .practice.verdicts.verdict import Verdict, bootstrap_optimal_arm, decide

__all__ = [
    "BUNDLED",
    "Constraint",
    "FixedThreshold",
    "Instance",
    "KnownReference",
    "Policy",
    "Result",
    "Router",
    "SubsidizedBest",
    "Verdict",
    "bootstrap_optimal_arm",
    "bounds",
    "break_even",
    "compiled_policy",
    "decide",
    "download_movielens",
    "hard_problems",
    "head_to_head",
    "intervals",
    "load_instance",
    "load_movielens",
    "load_results",
    "make_policy",
    "optimal_by_alpha",
    "play",
    "plots",
    "policies",
    "policies_for",
    "policy_from_json",
    "save_results",
    "savings",
    "side_by_side",
    "simulate",
    "summarize",
    "sweep",
    "sweep_settings",
    "toy_instance",
    "two_arm_instance",
    "with_options",
]


def __getattr__(name: str) -> Any:
    """Import a name when it is first used, so that a simulation waits for neither Matplotlib, SciPy nor `practice/`."""
    if name in ("bounds", "plots"):
        return import_module(f".{name}", __name__)
    if name in ("Router", "make_policy", "policy_from_json"):
        return getattr(import_module(".practice.router.router", __name__), name)
    if name in ("Verdict", "bootstrap_optimal_arm", "decide"):
        return getattr(import_module(".practice.verdicts.verdict", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
