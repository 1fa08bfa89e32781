"""One run: a policy against an instance's rewards, a block of pulls at a time."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..checks import Block, checked_block
from ..instance import Instance
from ..policies.base import Policy
from ..policies.baselines import CSETC, CSTS, CSUCB, FTUCB
from ..policies.custom import CompiledPolicy
from ..policies.imed import CSIMED
from ..policies.lucb import CSLUCB
from . import loops, thompson
from .loops import Run

BLOCKS_PER_BATCH = 2**15  # Between batches, Python can take an interrupt.
Draw = Callable[[int, int], float]


def play(
    policy: Any,
    instance: Instance,
    checkpoints: np.ndarray | None = None,
    *,
    report: Callable[[float], None] | None = None,
) -> np.ndarray:
    """Run a new policy to its horizon, drawing rewards from its random stream.

    Args:
        policy: From `make_policy`, or a bare `Policy`, with a horizon and the instance's costs. It keeps what it
            learns.
        instance: The true arms.
        checkpoints: Rising times at which to count the pulls. By default only the horizon.
        report: Called now and then with the share of the run that is done.

    Returns:
        The pulls of each arm (a column each) at each checkpoint (a row each).
    """
    if not isinstance(policy, Policy):
        policy = policy.policy
    if policy.arms != instance.names[: len(policy.arms)] or policy.sent.any() or not policy.horizon:
        raise ValueError("play needs an unused policy, with a horizon and the instance's arms and costs")
    checkpoints = np.array([policy.horizon]) if checkpoints is None else checkpoints
    table = np.zeros((len(checkpoints), len(instance)), dtype=np.int64)
    draw = _reward_sums(instance, policy.rng)
    loop = compiled_loop(type(policy))
    if loop:
        _explore_in_rotation(policy, draw, checkpoints, table)
    counts = np.zeros_like(table[0])
    counts[: len(policy.arms)] = policy.sent
    blocks = np.empty((BLOCKS_PER_BATCH, 2), dtype=np.int64)
    while left := policy.horizon - int(counts.sum()):
        if report:
            report(1 - left / policy.horizon)
        if loop:
            used = loop(policy, instance, Run(instance.law, policy.received, policy.reward_sums, blocks), left)
            policy.sent[:] = policy.received
        else:
            used = _run_in_python(policy, draw, blocks, left)
        loops.tally(blocks[:used], counts, checkpoints, table)
    return table


def _reward_sums(instance: Instance, rng: np.random.Generator) -> Draw:
    """A function that draws the sum of an arm's next rewards in one go."""
    means = instance.means.tolist()
    sigma = instance.sigma
    if sigma is not None:
        return lambda arm, pulls: rng.normal(pulls * means[arm], sigma * math.sqrt(pulls))
    if instance.is_binary:
        return lambda arm, pulls: rng.binomial(pulls, means[arm])
    return partial(loops.draw_sum, rng, instance.law)


def _run_in_python(policy: Policy, draw: Draw, out: np.ndarray, left: int) -> int:
    blocks: list[Block] = []
    while left and len(blocks) < len(out):
        arm, pulls = checked_block(policy.next_block(), policy)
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
    head_starts = arms - 1 - np.arange(arms)  # In each turn of the rotation, a cheaper arm comes sooner.
    table[:, :arms] = (np.minimum(checkpoints, end)[:, None] + head_starts) // arms
    policy.sent[:] = (end + head_starts) // arms
    for arm, pulls in enumerate(policy.sent[:end].tolist()):
        policy.observe(arm, pulls, draw(arm, pulls))


# Each of these hands a policy to its compiled loop, and returns the number of blocks played.


def _run_confidence(policy: CSUCB, instance: Instance, run: Run, left: int) -> int:
    _, width, _, side = policy.rule()
    return loops.run_confidence(policy.rng, run, left, policy._terms, width, side)


def _run_thompson(policy: CSTS, instance: Instance, run: Run, left: int) -> int:
    g = policy.constraint.factor
    used = thompson.run(run.out, left, policy.rng, instance.means, run.counts, policy.successes, g)
    run.sums[:] = policy.successes  # The loop draws successes, never the rewards behind them.
    return used


def _run_imed(policy: CSIMED, _: Instance, run: Run, left: int) -> int:
    arms = (policy.received.astype(float), policy.estimates(), policy.relative_costs)
    return loops.run_imed(policy.rng, run, left, policy._terms, arms, policy.doubt)


def _run_function(policy: CompiledPolicy, instance: Instance, run: Run, left: int) -> int:
    counts = run.counts.astype(float)
    means = policy.means
    first, _ = policy.choose(counts, means)  # From Python, which explains a function that will not compile.
    seen = policy.seen(counts, means)
    arms = (counts, means, instance.means)
    try:
        used, position = loops.run_function(policy.rng, run, left, policy.function, seen, arms, first)
    except Exception as error:
        raise policy.explained(error, seen._replace(t=int(counts.sum()))) from None
    policy.checked_position(position)
    return used


LOOPS: dict[type[Policy], Callable[..., int]] = {
    CSUCB: _run_confidence,
    CSETC: _run_confidence,
    FTUCB: lambda policy, _, run, left: loops.run_threshold(policy.rng, run, left, policy._terms),
    CSTS: _run_thompson,
    CSIMED: _run_imed,
    CSLUCB: lambda policy, _, run, left: loops.run_lucb(policy.rng, run, left, policy._terms, policy.delta),
}


def compiled_loop(kind: type[Policy]) -> Callable[..., int] | None:
    """The loop for exactly this class. A subclass gets none, since it may have changed the rule."""
    return _run_function if CompiledPolicy in kind.__bases__ else LOOPS.get(kind)
