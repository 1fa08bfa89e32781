"""Bandits with cost subsidy: find the cheapest arm that is good enough. The notebooks are the manual."""

from importlib import import_module
from types import ModuleType

from .bootstrap import bootstrap_optimal_arm, intervals
from .constraints import Constraint, FixedThreshold, KnownReference, SubsidizedBest, optimal_by_alpha
from .datasets.bundled import BUNDLED, load_instance
from .datasets.movielens import download_movielens, load_movielens
from .datasets.synthetic import hard_problems, toy_instance, two_arm_instance
from .engine import play
from .instance import Instance
from .policies.base import Policy
from .policies.registry import make_policy, policies_for, with_options
from .policies.saving import policy_from_json
from .results import Result
from .simulation import simulate, sweep
from .storage import load_results, save_results, sweep_settings
from .summaries import break_even, head_to_head, savings, side_by_side, summarize

__all__ = [
    "BUNDLED",
    "Constraint",
    "FixedThreshold",
    "Instance",
    "KnownReference",
    "Policy",
    "Result",
    "SubsidizedBest",
    "bootstrap_optimal_arm",
    "bounds",
    "break_even",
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


def __getattr__(name: str) -> ModuleType:
    # On first use, so that workers and live services do not wait for Matplotlib and SciPy's solvers.
    if name in ("bounds", "plots"):
        return import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
