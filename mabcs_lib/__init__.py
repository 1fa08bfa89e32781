"""Bandits with cost subsidy: find the cheapest arm that is good enough. The notebooks are the manual."""

from importlib import import_module
from types import ModuleType

from . import aliases, policies
from .paper.constraints import Constraint, FixedThreshold, KnownReference, SubsidizedBest, optimal_by_alpha
from .paper.instance import Instance
from .paper.policies.base import Policy
from .paper.policies.registry import policies_for, with_options
from .paper.simulator.engine import play
from .paper.simulator.results import Result
from .paper.simulator.rows import summarize
from .paper.simulator.simulation import simulate, sweep
from .paper.synthetic import hard_problems, toy_instance, two_arm_instance
from .presentation.summaries import break_even, head_to_head, intervals, savings, side_by_side
from .use.deciding import bootstrap_optimal_arm, decide
from .use.files.bundled import BUNDLED, load_instance
from .use.files.movielens import download_movielens, load_movielens
from .use.live import make_policy, policy_from_json
from .use.storage import load_results, save_results, sweep_settings
from .use.verdict import Verdict

__version__ = "0.2.0"
_LAZY = ["bounds", "plots"]  # Imported on first use, so that nobody else waits for Matplotlib and SciPy's solvers.
__all__ = _LAZY + [name for name, value in vars().items() if getattr(value, "__module__", "").startswith(__name__)]
__all__ += ["BUNDLED", "policies"]

aliases.alias(__name__, checks=".paper.checks", constraints=".paper.constraints", instance=".paper.instance")
aliases.alias(__name__, **{name: f".paper.simulator.{name}" for name in ("engine", "results", "simulation")})
aliases.alias(__name__, datasets=".use.files", paths=".use.paths", storage=".use.storage")
aliases.alias(__name__, bootstrap=".", summaries=".presentation.summaries")
aliases.alias(f"{__name__}.datasets", bundled=".use.files.bundled", movielens=".use.files.movielens")
aliases.alias(f"{__name__}.datasets", synthetic=".paper.synthetic")


def __getattr__(name: str) -> ModuleType:
    if name in _LAZY:
        return import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
