"""Set-up that the tests of this folder share."""

import numpy as np
import pandas as pd

import mabcs_lib as mabcs
from mabcs_lib.datasets import DATA
from tests.helpers import THREE_ARMS

COSTS = {"cheap": 1, "main": 5}
OPUS = "Claude 4.5 Opus medium (20251101)"
FIVE_POINTS = mabcs.KnownReference(OPUS, 0.05 / 0.744)
SWE = mabcs.load_instance("swe-bench-tasks")
SWE_COSTS = dict(zip(SWE.names, SWE.costs, strict=True))
SWE_TASKS = pd.read_csv(DATA / "swe-bench-tasks.csv")[list(SWE.names)]
SONNET, GEMINI = "Claude 4.5 Sonnet (20250929)", "Gemini 3 Pro Preview (2025-11-18)"
THREE = ["DeepSeek V3.2 Reasoner", "GPT-5 (2025-08-07) (medium reasoning)", GEMINI]


def rows(arm, chances, seed=0):
    """A task for each chance of success."""
    rewards = np.random.default_rng([seed, len(arm)]).random(len(chances)) < chances
    return pd.DataFrame({"arm": arm, "task": range(len(chances)), "reward": rewards.astype(float)})


def routed_log():
    """Under the README's header, `cheap` got mostly the easy category."""
    parts = []
    for arm, faqs, chances in [("cheap", 1800, (0.95, 0.4)), ("main", 200, (0.97, 0.85))]:
        is_faq = np.arange(2000) < faqs
        parts.append(rows(arm, np.where(is_faq, *chances)).assign(category=np.where(is_faq, "faq", "legal")))
    log = pd.concat(parts).assign(task=range(4000), cost=lambda log: log["arm"].map(COSTS))
    return log[["task", "category", "arm", "reward", "cost"]]


def sheet(rewards):
    """An instance from a row a task and a column an arm, cheapest first."""
    frame = pd.DataFrame(rewards)
    return mabcs.Instance.from_frame(frame, costs={arm: place + 1 for place, arm in enumerate(frame)})


def evaluated(trials, means=THREE_ARMS.means, costs=THREE_ARMS.costs):
    return mabcs.Instance(means, costs, list("abc")[: len(means)], trials=[trials] * len(means))
