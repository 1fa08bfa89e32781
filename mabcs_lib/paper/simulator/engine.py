"""One run: a policy against an instance's rewards, a block of pulls at a time."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..instance import Instance
from ..policies.base import Policy
from ..policies.baselines import CSETC, CSTS, CSUCB, FTUCB
from ..policies.imed import CSIMED
from ..policies.lucb import CSLUCB
from . import loops, thompson

BLOCKS_PER_BATCH = 2**15
Draw = Callable[[int, int], float]


def _run_confidence(side: int, policy: CSUCB, _: Instance, run: loops.Run, left: int) -> int:
    return loops.run_confidence(policy.rng, run, left, policy._terms, math.sqrt(2 * math.log(policy.horizon)), side)


def _run_thompson(policy: CSTS, instance: Instance, run: loops.Run, left: int) -> int:
    rng, (_, counts, sums, out) = policy.rng, run
    used = thompson.run(out, left, rng, instance.means, counts, policy.successes, policy.constraint.factor)
    sums[:] = policy.successes  # The loop draws successes, never the rewards behind them.
    return used


def _run_imed(policy: CSIMED, _: Instance, run: loops.Run, left: int) -> int:
    arms = (policy.received.astype(float), policy.estimates(), policy.relative_costs)
    return loops.run_imed(policy.rng, run, left, policy._terms, arms, policy.doubt)


# By exact type, since a subclass may have changed the rule that the compiled loop follows.
LOOPS: dict[type[Policy], Callable[..., int]] = {
    CSUCB: partial(_run_confidence, +1),
    CSETC: partial(_run_confidence, -1),
    FTUCB: lambda policy, _, run, left: loops.run_threshold(policy.rng, run, left, policy._terms),
    CSTS: _run_thompson,
    CSIMED: _run_imed,
    CSLUCB: lambda policy, _, run, left: loops.run_lucb(policy.rng, run, left, policy._terms, policy.delta),
}


def play(policy: Policy, instance: Instance, checkpoints: np.ndarray | None = None) -> np.ndarray:
    """Run a new policy to its horizon, drawing rewards from its random stream.

    Returns the pulls of each arm (a column each) at each checkpoint (a row each; by default only the horizon).
    """
    if policy.arms != instance.names[: len(policy.arms)] or policy.sent.any() or not policy.horizon:
        raise ValueError("play needs an unused policy, with a horizon and the instance's arms and costs")
    checkpoints = np.array([policy.horizon]) if checkpoints is None else checkpoints
    table = np.zeros((len(checkpoints), len(instance)), dtype=np.int64)
    draw, loop = _reward_sums(instance, policy.rng), LOOPS.get(type(policy))
    if loop:
        _explore_in_rotation(policy, draw, checkpoints, table)
    counts = np.zeros(len(instance), dtype=np.int64)
    counts[: len(policy.arms)] = policy.sent
    blocks = np.empty((BLOCKS_PER_BATCH, 2), dtype=np.int64)
    while left := policy.horizon - int(counts.sum()):
        if loop:
            used = loop(policy, instance, (instance.law, policy.received, policy.reward_sums, blocks), left)
            policy.sent[:] = policy.received
        else:
            used = _run_in_python(policy, draw, blocks, left)
        loops.tally(blocks[:used], counts, checkpoints, table)
    return table


def _reward_sums(instance: Instance, rng: np.random.Generator) -> Draw:
    """A function that draws the sum of an arm's next rewards in one go."""
    means, sigma = instance.means.tolist(), instance.sigma
    if sigma is not None:
        return lambda arm, pulls: rng.normal(pulls * means[arm], sigma * math.sqrt(pulls))
    if instance.is_binary:
        return lambda arm, pulls: rng.binomial(pulls, means[arm])
    return partial(loops.draw_sum, rng, instance.law)


def _run_in_python(policy: Policy, draw: Draw, out: np.ndarray, left: int) -> int:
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


def _explore_in_rotation(policy: Any, draw: Draw, checkpoints: np.ndarray, table: np.ndarray) -> None:
    """An index policy's opening pulls, whose counts at any time are arithmetic."""
    arms = len(policy.arms)
    end = min(arms * policy.quota, policy.horizon)
    table[:, :arms] = (np.minimum(checkpoints, end)[:, None] + arms - 1 - np.arange(arms)) // arms
    for arm in range(min(arms, end)):
        policy.sent[arm] = pulls = (end + arms - 1 - arm) // arms
        policy.observe(arm, pulls, draw(arm, pulls))
