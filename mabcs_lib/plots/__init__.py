"""Figures from instances and tidy tables. Each function returns its Matplotlib figure."""

from .problem import arms, confusable, episodes, frontier
from .runs import (
    cost_against_quality,
    curves,
    final_regret,
    head_to_head,
    pulls_by_arm,
    regret_over_time,
    spend_and_reward,
)
from .style import COLOURS, start
from .widgets import explorer

__all__ = [
    "COLOURS",
    "arms",
    "confusable",
    "cost_against_quality",
    "curves",
    "episodes",
    "explorer",
    "final_regret",
    "frontier",
    "head_to_head",
    "pulls_by_arm",
    "regret_over_time",
    "spend_and_reward",
    "start",
]
