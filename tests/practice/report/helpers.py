"""Set-up that the tests of this folder share."""

import re

import numpy as np
import pandas as pd

from mabcs_lib.practice.report import exhibits, steps, wording

TASK = np.arange(2000)
# On 2,000 shared tasks, `cheap` fails 20 that `current` solves, and `poor` fails 500 more.
USUAL = {"poor": TASK >= 720, "cheap": TASK >= 220, "current": TASK >= 200}


def log_of(rewards, **columns):
    """A row for each task and model, from their rewards, cheapest first. They cost 0.001, 0.002 and so on."""
    parts = []
    for place, (arm, scores) in enumerate(rewards.items(), 1):
        tasks = {"task_id": range(len(scores))} | {name: cells[: len(scores)] for name, cells in columns.items()}
        parts.append(pd.DataFrame({"arm": arm, "reward": 1.0 * np.array(scores), "cost": place / 1000, **tasks}))
    return pd.concat(parts, ignore_index=True)


def said(switch):
    """The page's sentences, which must be in a manager's words."""
    parts = [exhibits.answer(switch)["text/plain"], *wording.details(switch), steps.next_step(switch)]
    text = " ".join(" ".join([*parts, *wording.caveats(switch)]).split())
    assert not re.findall(r"(?<!')\b(?:arms?|trials?|nan|inf)\b|no sign of", text)
    return text


TABLE_OF_MEANS = pd.DataFrame({"arm": ["cheap", "current"], "mean": [0.95, 0.65], "trials": [189, 400], "cost": [1, 2]})
