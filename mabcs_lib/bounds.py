"""The paper's theorems, this project's tight lower bound, and the theorems of its two policies, for any instance."""

from . import aliases
from .paper.bounds.guarantee import imed_bound, lucb_bound
from .paper.bounds.lower import LowerBound, PullBound, divergence, paper_lower_bound, tight_lower_bound
from .paper.bounds.upper import UpperBound, upper_bound
from .paper.intervals import highest_mean

aliases.restore_old_paths()
