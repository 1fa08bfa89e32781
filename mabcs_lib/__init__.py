"""Bandits with cost subsidy: find the cheapest arm that is good enough. The notebooks are the manual.

`paper/` has the problem, the policies, the simulator and the bounds. `use/` has files, verdicts and live traffic, and
`presentation/` has plots and the runner. The files beside this one only gather names to import.

The book's API page lists what is offered. Paths that are new under those three folders are internal, and may move.
"""

from importlib import import_module
from types import ModuleType

from . import aliases, policies
from .paper.constraints import Constraint, FixedThreshold, KnownReference, SubsidizedBest, optimal_by_alpha
from .paper.instance import Instance
from .paper.policies.base import Policy
from .paper.policies.custom import compiled_policy
from .paper.policies.registry import policies_for, with_options
from .paper.simulator.engine import play
from .paper.simulator.results import Result
from .paper.simulator.rows import summarize
from .paper.simulator.simulation import simulate, sweep
from .paper.synthetic import hard_problems, toy_instance, two_arm_instance
from .paper.versions import __version__
from .presentation.summaries import break_even, head_to_head, intervals, savings, side_by_side
from .use.files.bundled import BUNDLED, load_instance
from .use.files.movielens import download_movielens, load_movielens
from .use.router.make_policy import make_policy, policy_from_json
from .use.saved_results import load_results, save_results, sweep_settings
from .use.verdicts.decide import bootstrap_optimal_arm, decide
from .use.verdicts.verdict import Verdict

__all__ = [
    "BUNDLED",
    "Constraint",
    "FixedThreshold",
    "Instance",
    "KnownReference",
    "Policy",
    "Result",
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

aliases.restore_old_paths()


def __getattr__(name: str) -> ModuleType:
    if name in ("bounds", "plots"):  # Imported on first use, so that nobody else waits for Matplotlib and SciPy.
        return import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
