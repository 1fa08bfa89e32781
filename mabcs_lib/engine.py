"""One run: a policy against an instance's rewards, a block of pulls at a time."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from .instance import Instance
from .policies import _kernels, _thompson
from .policies.base import Policy
from .policies.baselines import CSETC, CSTS, CSUCB, FTUCB

BLOCKS_PER_BATCH = 2**15


def play(policy: Policy, instance: Instance, checkpoints: np.ndarray | None = None) -> np.ndarray:
    """Run a new policy to its horizon, drawing rewards from its random stream.

    Returns the pulls of each arm (a column each) at each checkpoint (a row each; by default only the horizon).
    """
    if policy.arms != instance.names[: len(policy.arms)] or policy.sent.any() or not policy.horizon:
        raise ValueError("play needs an unused policy, with a horizon and the instance's arms and costs")
    checkpoints = np.array([policy.horizon]) if checkpoints is None else checkpoints
    table = np.zeros((len(checkpoints), len(instance)), dtype=np.int64)
    cumulative = instance.probabilities.cumsum(axis=1)
    law = (instance.values, cumulative / cumulative[:, -1:])
    draw = _reward_sums(instance, law, policy.rng)

    # By exact type, since a subclass may have changed the rule that the compiled loop follows.
    if type(policy) in (CSUCB, CSETC, FTUCB, CSTS):
        _explore_in_rotation(policy, draw, checkpoints, table)
        fill = partial(_compiled_blocks, policy, instance, law)
    else:
        fill = partial(_python_blocks, policy, draw)
    counts = np.zeros(len(instance), dtype=np.int64)
    counts[: len(policy.arms)] = policy.sent
    blocks = np.empty((BLOCKS_PER_BATCH, 2), dtype=np.int64)
    while left := policy.horizon - int(counts.sum()):
        _kernels.tally(blocks[: fill(blocks, left)], counts, checkpoints, table)
    return table


def _reward_sums(instance: Instance, law: _kernels.Law, rng: np.random.Generator) -> Callable[[int, int], float]:
    """A function that draws the sum of an arm's next rewards in one go."""
    means, sigma = instance.means.tolist(), instance.sigma
    if sigma is not None:
        return lambda arm, pulls: rng.normal(pulls * means[arm], sigma * math.sqrt(pulls))
    if ((instance.values == 0) | (instance.values == 1)).all():
        return lambda arm, pulls: rng.binomial(pulls, means[arm])
    return partial(_kernels.draw_sum, rng, law)


def _python_blocks(policy: Policy, draw: Callable[[int, int], float], out: np.ndarray, left: int) -> int:
    blocks: list[tuple[int, int]] = []
    while left and len(blocks) < len(out):
        arm, pulls = policy.checked_block()
        pulls = min(pulls, left)
        policy.sent[arm] += pulls
        policy.observe(arm, pulls, draw(arm, pulls))
        blocks.append((arm, pulls))
        left -= pulls
    out[: len(blocks)] = blocks
    return len(blocks)


def _explore_in_rotation(
    policy: Policy, draw: Callable[[int, int], float], checkpoints: np.ndarray, table: np.ndarray
) -> None:
    """A baseline's opening pulls, whose counts at any time are arithmetic."""
    arms = len(policy.arms)
    end = min(arms * getattr(policy, "quota", 1), policy.horizon)
    table[:, :arms] = (np.minimum(checkpoints, end)[:, None] + arms - 1 - np.arange(arms)) // arms
    for arm in range(min(arms, end)):
        policy.sent[arm] = pulls = (end + arms - 1 - arm) // arms
        policy.observe(arm, pulls, draw(arm, pulls))


def _compiled_blocks(policy: Policy, instance: Instance, law: _kernels.Law, out: np.ndarray, left: int) -> int:
    rng, counts, sums = policy.rng, policy.received, policy.reward_sums
    if isinstance(policy, CSUCB):
        used = _kernels.run_confidence(out, left, rng, law, counts, sums, *policy.rule())
    elif isinstance(policy, CSTS):
        used = _thompson.run(out, left, rng, instance.means, counts, policy.successes, policy.constraint.factor)
        sums[:] = policy.successes  # The loop draws successes, never the rewards behind them.
    else:
        used = _kernels.run_threshold(out, left, rng, law, counts, sums, policy.constraint.solve(instance).threshold)
    policy.sent[:] = counts
    return used
