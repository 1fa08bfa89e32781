"""Set-up that several test files share."""

import json
from itertools import combinations
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from matplotlib.text import Annotation, Text

import mabcs_lib as mabcs

TESTS = Path(__file__).parent
ROOT = TESTS.parent
OUTCOMES = ROOT.parent / "shared" / "data" / "llm_swebench" / "outcomes.csv"
needs_outcomes = pytest.mark.skipif(not OUTCOMES.exists(), reason="SWE-bench's per-task outcomes are not bundled")
THREE_ARMS = mabcs.Instance([0.5, 0.8, 0.85], [1, 2, 3], ["a", "b", "c"])
CONSTRAINTS = [mabcs.SubsidizedBest(0.2), mabcs.KnownReference("c", 0.2), mabcs.FixedThreshold(0.68)]

every_policy = pytest.mark.parametrize(
    ("name", "constraint"),
    [pytest.param(name, c, id=f"{name}, {c.variant}") for c in CONSTRAINTS for name in mabcs.policies_for(c)],
)


def reference_cases(name):
    return json.loads((TESTS / "reference" / name).read_text())


def words(decided):
    return " ".join(str(decided).split())


def largest_z_score(ours, theirs):
    """The largest difference, over arms, between two samples' means of log(1 + pulls), in standard errors."""
    ours, theirs = np.log1p(ours), np.log1p(theirs)
    error = np.sqrt(ours.var(axis=0) / len(ours) + theirs.var(axis=0) / len(theirs)) + 1e-9
    return (abs(ours.mean(axis=0) - theirs.mean(axis=0)) / error).max()


def new_policy(name, instance, constraint, horizon, seed=0, **options):
    costs = dict(zip(instance.names, instance.costs, strict=True))
    return mabcs.make_policy(name, costs, constraint, horizon, seed, **options)


def reward_tape(means, horizon, seed):
    """The n-th pull of arm k returns tape[k, n]."""
    return np.random.RandomState(seed).random_sample((len(means), horizon)) < np.array(means)[:, None]


def step_through(policy, tape, checkpoints):
    """Each arm's pulls at the checkpoints, by `select` and `update`."""
    rewards, counts, table = tape.tolist(), [0] * len(tape), []
    positions, checkpoints = {name: position for position, name in enumerate(policy.arms)}, set(checkpoints)
    for t in range(1, max(checkpoints) + 1):
        name = policy.select()
        arm = positions[name]
        policy.update(name, rewards[arm][counts[arm]])
        counts[arm] += 1
        if t in checkpoints:
            table.append(list(counts))
    return table


def colliding_labels(figure):
    """The pairs of drawn texts that overlap, and any text that leaves the figure. Marks' numbers may touch."""
    boxes = []
    draw = Text.draw

    def note(text, renderer):
        if text.get_visible() and text.get_text().strip() and not isinstance(text, Annotation):
            boxes.append((text.get_text(), text.get_window_extent(renderer).padded(-1)))
        draw(text, renderer)

    figure.draw_without_rendering()
    with patch.object(Text, "draw", note):
        figure.draw_without_rendering()
    outside = [text for text, box in boxes if not all(figure.bbox.contains(*corner) for corner in box.corners())]
    return outside + [(a, b) for (a, first), (b, second) in combinations(boxes, 2) if first.overlaps(second)]


KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def random_problem(seed, variant):
    rng = np.random.default_rng(seed)
    instance = mabcs.Instance(rng.uniform(0.05, 1, 5), np.sort(rng.random(5)))
    alpha = rng.choice([0, 0.1, 0.3])
    return instance, {
        "subsidized best": mabcs.SubsidizedBest(alpha),
        "known reference": mabcs.KnownReference(3, alpha),
        "fixed threshold": mabcs.FixedThreshold(0.9 * instance.means.max()),
    }[variant]
