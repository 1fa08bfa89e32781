"""Figures from instances and tidy tables. Each is a Matplotlib figure, whose `table` holds what it draws."""

from .colours import COLOURS, looks, palette
from .comparisons import cost_against_quality, final_regret, head_to_head, pulls_by_arm
from .lines import curves, regret_over_time, spend_and_reward
from .losses import losses
from .problem import arms, confusable, episodes, frontier, verdict
from .showing import start
from .widgets import explorer
