"""The paper's theorems, and this project's tight lower bound, for any instance."""

from .lower import LowerBound, divergence, paper_lower_bound, tight_lower_bound
from .upper import UpperBound, upper_bound

__all__ = ["LowerBound", "UpperBound", "divergence", "paper_lower_bound", "tight_lower_bound", "upper_bound"]
