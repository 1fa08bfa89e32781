"""Bounds on regret, for any instance.

- `upper` has the paper's upper bounds for PE and PE-CS, as we reconstructed them.
- `lower` has the paper's lower bounds, and `tight` has ours.
- `guarantee` has our theorems for CS-IMED and CS-LUCB.
"""

from ..confidence import highest_mean
from .guarantee import imed_bound, lucb_bound
from .lower import PullBound, divergence, paper_lower_bound
from .tight import tight_lower_bound
from .upper import UpperBound, upper_bound
