"""One run: a policy against an instance's rewards, a block of pulls at a time."""

import math
from collections.abc import Callable, Iterable
from functools import partial
from operator import length_hint
from typing import Protocol, cast

import numpy as np

from ..checks import InputError, brief, checked_block, refuse_many_rows, whole_number
from ..instance import Instance
from ..policies.base import IndexPolicy, Policy
from ..policies.baselines import CSETC, CSTS, CSUCB, FTUCB
from ..policies.custom import CompiledPolicy
from ..policies.imed import CSIMED
from ..policies.lucb import CSLUCB
from ..progress import Report
from . import loops, thompson
from .loops import Run

BLOCKS_PER_BATCH = 2**15  # Between batches, Python can take an interrupt.
FEW_BLOCKS = 100
Draw = Callable[[int, int], float]  # From an arm and a number of pulls to the sum of their rewards.


class HasPolicy(Protocol):
    """A router, which `make_policy` returns."""

    policy: Policy


def play(
    policy: Policy | HasPolicy,
    instance: Instance,
    checkpoints: Iterable[float] | None = None,
    *,
    report: Report | None = None,
) -> np.ndarray:
    """Run a new policy to its horizon, drawing rewards from its random stream.

    Args:
        policy: From `make_policy`, or a bare `Policy`, with a horizon and the instance's costs and sigma. It keeps
            what it learns.
        instance: The true arms.
        checkpoints: The times at which to count the pulls, up to the horizon. By default only the horizon.
        report: Called now and then with the share of the run that is done.

    Returns:
        The pulls of each arm (a column each) at each checkpoint (a row each, in the order given).
    """
    if not isinstance(policy, Policy):
        policy = policy.policy
    _check_match(policy, instance)
    horizon = policy._given_horizon
    if checkpoints is None:
        checkpoints = [horizon]
    refuse_many_rows(length_hint(checkpoints) * len(instance))
    times = [whole_number("a checkpoint", t, low=0, high=horizon) for t in checkpoints]
    rising, places = np.unique(np.array(times, np.int64), return_inverse=True)
    return play_to(horizon, policy, instance, rising, report)[places]


def _check_match(policy: Policy, instance: Instance) -> None:
    """Refuse a policy that was not made for this instance."""
    if policy.sent.any() or not policy._given_horizon:
        raise InputError("play needs an unused policy, with a horizon")
    offered = tuple(policy.offered_costs)
    if offered != instance.names:
        raise InputError(
            f"play needs a policy with the instance's arms and costs. Cheapest first, the policy has {brief(offered)}, "
            f"and the instance {brief(instance.names)}"
        )
    if instance.sigma is not None and not policy.allows_gaussian:
        raise InputError(f"policy {policy.name!r} needs rewards in [0, 1], so it refuses Gaussian arms")
    if policy.sigma != instance.sigma:
        raise InputError(f"the policy has sigma={policy.sigma}; make it with the instance's, sigma={instance.sigma}")


def play_to(
    horizon: int, policy: Policy, instance: Instance, checkpoints: np.ndarray, report: Report | None = None
) -> np.ndarray:
    """`play`, with arguments that are known to be good, and checkpoints in order."""
    table = np.zeros((len(checkpoints), len(instance)), dtype=np.int64)
    counts = np.zeros(len(instance), dtype=np.int64)
    draw = _reward_sums(instance, policy.rng)
    loop = compiled_loop(type(policy))
    if loop:  # It takes over after the opening pulls.
        _explore_in_rotation(cast(IndexPolicy, policy), draw, horizon, checkpoints, table)
        counts[: len(policy.arms)] = policy.sent

    blocks = np.empty((BLOCKS_PER_BATCH, 2), dtype=np.int64)  # A row a block: its arm and its pulls.
    while left := horizon - int(counts.sum()):
        if report:
            report(1 - left / horizon)
        if loop:
            run = Run(instance.law, policy.received, policy.reward_sums, blocks)
            used = loop(policy, instance, run, left)
            policy.sent[:] = policy.received
        else:
            used = _run_in_python(policy, draw, blocks, left)
        loops.tally(blocks[:used], counts, checkpoints, table)
    return table


def first_blocks(policy: Policy, instance: Instance, horizon: int) -> list[list[int]]:
    """Play a new policy for a few blocks, and return them."""
    blocks = np.empty((FEW_BLOCKS, 2), dtype=np.int64)
    used = _run_in_python(policy, _reward_sums(instance, policy.rng), blocks, horizon)
    return blocks[:used].tolist()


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
    """Play blocks until `left` pulls are made or `out` is full, write them there, and return their number."""
    played: list[int] = []  # Arms and pulls by turns, which NumPy reads far faster than pairs.
    arms = len(policy.arms)
    for _ in range(len(out)):
        arm, pulls = checked_block(policy.next_block(), policy.name, arms)
        pulls = min(pulls, left)
        policy.sent[arm] += pulls
        policy.observe(arm, pulls, draw(arm, pulls))
        played += arm, pulls
        left -= pulls
        if not left:
            break
    out.flat[: len(played)] = played
    return len(played) // 2


def _explore_in_rotation(
    policy: IndexPolicy, draw: Draw, horizon: int, checkpoints: np.ndarray, table: np.ndarray
) -> None:
    """Make an index policy's opening pulls, one of each arm in turn until all have their quota, and count them."""
    arms = len(policy.arms)
    end = min(arms * policy.quota, horizon)
    table[:, :arms] = _counts_in_rotation(np.minimum(checkpoints, end)[:, None], arms)
    policy.sent[:] = _counts_in_rotation(end, arms)
    for arm, pulls in enumerate(policy.sent.tolist()):
        if pulls:
            policy.observe(arm, pulls, draw(arm, pulls))


def _counts_in_rotation(t: int | np.ndarray, arms: int) -> np.ndarray:
    """Each arm's share of the first t pulls, when they go round the arms from the cheapest."""
    head_starts = np.arange(arms - 1, -1, -1)  # In each turn of the rotation, a cheaper arm comes sooner.
    return (t + head_starts) // arms


# Each of these hands a policy to its compiled loop, and returns the number of blocks played.


def _run_confidence(policy: CSUCB, instance: Instance, run: Run, left: int) -> int:
    _, width, _, _ = policy.rule()
    against_lower_bounds = isinstance(policy, CSETC)
    return loops.run_confidence(policy.rng, run, left, policy._terms, width, against_lower_bounds)


def _run_threshold(policy: FTUCB, instance: Instance, run: Run, left: int) -> int:
    return loops.run_threshold(policy.rng, run, left, policy._terms)


def _run_lucb(policy: CSLUCB, instance: Instance, run: Run, left: int) -> int:
    return loops.run_lucb(policy.rng, run, left, policy._terms, policy.delta)


def _run_thompson(policy: CSTS, instance: Instance, run: Run, left: int) -> int:
    g = policy.constraint.factor
    used = thompson.run(run.out, left, policy.rng, instance.means, run.counts, policy.successes, g)
    run.sums[:] = policy.successes  # The loop draws successes, never the rewards behind them.
    return used


def _run_imed(policy: CSIMED, instance: Instance, run: Run, left: int) -> int:
    arms = (policy.received.astype(float), policy.estimates(), policy.relative_costs)
    return loops.run_imed(policy.rng, run, left, policy._terms, arms, policy.doubt)


def _run_function(policy: CompiledPolicy, instance: Instance, run: Run, left: int) -> int:
    counts = run.counts.astype(float)
    means = policy.means
    first, _ = policy.choose(counts, means)  # From Python, which explains a function that will not compile.
    seen = policy.seen(counts, means)
    writable = (counts, means)  # The loop updates these, of which `seen` holds read-only views.
    try:
        used, position = loops.run_function(
            policy.rng, run, left, policy.function, seen, writable, instance.means, first
        )
    except Exception as error:
        raise policy.explained(error, seen._replace(t=int(counts.sum()))) from None
    policy.checked_position(position)
    return used


LOOPS: dict[type[Policy], Callable[..., int]] = {
    CSUCB: _run_confidence,
    CSETC: _run_confidence,
    FTUCB: _run_threshold,
    CSTS: _run_thompson,
    CSIMED: _run_imed,
    CSLUCB: _run_lucb,
}


def compiled_loop(kind: type[Policy]) -> Callable[..., int] | None:
    """The loop for exactly this class. A subclass gets none, since it may have changed the rule."""
    return _run_function if CompiledPolicy in kind.__bases__ else LOOPS.get(kind)
