"""A policy on live traffic: new, started from evidence, or restored from JSON. Notebook 15 shows it at work."""

from collections.abc import Iterable, Mapping
from copy import deepcopy
from functools import partial
from threading import RLock
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from ...checks import Arm, InputError, plain, real_number, unit_reward, whole_number
from ...constraints import Constraint, KnownReference, SubsidizedBest
from ...files.names import refuse_strangers, spelling, unmatched
from ...files.origins import Live
from ...frozen import read_only
from ...instance import Instance
from ...policies.base import Policy
from ...policies.custom import CompiledPolicy
from ...policies.lucb import CSLUCB
from ...policies.registry import PolicyLike, as_recipe
from ..verdicts.chances import beta_draws
from ..verdicts.findings import find
from ..verdicts.verdict import Verdict, decide
from . import saving
from .server import RISK, Loaded, Server

COLUMNS = ["arm", "trials", "mean"]  # Those of evidence.
NOT_LOADED = (0, 0.0)
Z = 1.96  # Standard errors on either side of a 95% interval.


class Router:
    """What `make_policy` returns: a policy that serves requests one at a time. Threads may share it.

    It shows its policy's attributes, such as `arms`, `sent` and `means`, as its own. They are read-only.

    Attributes:
        policy (Policy): The policy that it wraps.
    """

    policy: Policy
    _server: Server
    _lock: RLock

    def __init__(self, server: Server) -> None:
        vars(self).update(policy=server.policy, _server=server, _lock=RLock())  # Past `__setattr__`, which refuses.

    def __getattr__(self, name: str) -> Any:
        value = getattr(self.policy, name)
        if isinstance(value, np.ndarray):
            return read_only(value)
        if isinstance(value, list | dict):
            with self._lock:
                return deepcopy(value)
        return value

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(
            f"a router's {name} cannot be changed. Make a new router that knows what this one does, with "
            "make_policy(..., evidence=router.evidence())"
        )

    def __reduce__(self) -> tuple[type["Router"], tuple[Server]]:
        """For copies and pickles. The state is copied under the lock, so that no other thread is in mid-update."""
        with self._lock:
            return Router, (deepcopy(self._server),)

    def select(self, exclude: Arm | Iterable[Arm] | None = None) -> Arm:
        """Choose an arm for one request. Earlier pulls need not have been answered.

        Args:
            exclude: Arms to pass over this time, as for a retry or an outage.

        Returns:
            The arm's name.
        """
        with self._lock:
            return self._server.select(exclude)

    def update(self, arm: Arm, reward: float) -> None:
        """Report one reward, at any time and in any order.

        It counts even if `select` did not ask for that pull. That of a retired arm, or of one that costs more than a
        known reference, is dropped.

        Args:
            arm: The arm's name.
            reward: From 0 to 1, unless the policy has a `sigma`.
        """
        with self._lock:
            self._server.update(arm, reward)

    def evidence(self, loaded: bool = True) -> pd.DataFrame:
        """What the policy knows, for `make_policy(evidence=)`. It does not say how many pulls are unanswered.

        Args:
            loaded: Whether to include the evidence that it was started with. Leave that out to pool workers.

        Returns:
            The columns arm, trials and mean, for the arms that have a reward.
        """
        policy = self.policy
        at_start = self._server.loaded
        known = dict(at_start)  # An arm after the reference is never played, so it keeps what it was started with.
        with self._lock:
            for arm, count, reward_sum in zip(policy.arms, policy.received, policy.reward_sums, strict=True):
                known[arm] = (int(count), float(reward_sum))
        rows = []
        for arm in policy.offered_costs:
            trials, total = known.get(arm, NOT_LOADED)
            if not loaded:
                trials_at_start, total_at_start = at_start.get(arm, NOT_LOADED)
                trials -= trials_at_start
                total -= total_at_start
            if trials > 0:
                mean = total / trials
                rows.append((arm, trials, mean if policy.sigma else np.clip(mean, 0, 1)))
        return pd.DataFrame(rows, columns=COLUMNS).astype({"trials": "int64", "mean": float})

    def decide(self, delta: float | None = None) -> Verdict:
        """The verdict on the rewards so far. It is safe to ask as often as you like.

        Args:
            delta: The risk, as for `mabcs_lib.decide`. By default it is that of "cs-lucb", or else 0.01.

        Returns:
            The verdict. It has a caveat while pulls are unanswered.
        """
        policy = self.policy
        if policy.sigma is not None:
            raise ValueError("a verdict needs rewards in [0, 1], not Gaussian arms")
        if delta is None:
            delta = policy.delta if isinstance(policy, CSLUCB) else RISK
        with self._lock:
            trials, means = policy.received.copy(), policy.means
            pulls = np.maximum(policy.sent, trials)
            longest_wait = self._server.traffic.delay.longest_wait
        # Loaded trials say nothing of the share of pulls that is answered.
        at_start = [self._server.loaded.get(arm, NOT_LOADED)[0] for arm in policy.arms]
        origin = Live(
            pulls=pulls - at_start, unanswered=pulls - trials, longest_wait=longest_wait, has_evidence=any(at_start)
        )
        draws = partial(beta_draws, trials, means)
        return Verdict(find(policy.arms, policy.costs.copy(), trials, means, policy.constraint, delta, draws, origin))

    def to_frame(self) -> pd.DataFrame:
        """Each arm's pulls, rewards, mean, status and 95% interval (Wilson's). Only `decide` is safe to stop on."""
        policy = self.policy
        with self._lock:
            table = pd.DataFrame(dict(arm=policy.arms, cost=policy.costs, pulls=policy.sent, rewards=policy.received))
            sums = policy.reward_sums.copy()
            silent = self._server.traffic.silent
            status = ["silent" if arm in silent else word for arm, word in enumerate(policy.statuses())]
        count = table["rewards"].replace(0, np.nan)
        mean = sums / count
        if policy.sigma is None:
            centre = (sums + Z**2 / 2) / (count + Z**2)
            radius = Z * np.sqrt(sums * (1 - mean) + Z**2 / 4) / (count + Z**2)
        else:
            centre = mean
            radius = Z * policy.sigma / np.sqrt(count)
        return table.assign(mean=mean, low=centre - radius, high=centre + radius, status=status)

    def to_json(self) -> str:
        """The whole policy, random stream included, as text for `policy_from_json`."""
        with self._lock:
            return saving.as_json(self._server)


def make_policy(
    policy: PolicyLike,
    costs: Mapping[Arm, float],
    constraint: Constraint,
    horizon: float | None = None,
    seed: int | np.random.SeedSequence | None = None,
    *,
    sigma: float | None = None,
    evidence: Instance | pd.DataFrame | None = None,
    **options: Any,
) -> Router:
    """A policy for live traffic.

    Args:
        policy: One of "pe", "pe-asym", "pe-cs", "pe-cs-asym", "cs-ucb", "cs-ts", "cs-etc", "ft-ucb", "cs-imed" and
            "cs-lucb"; or a subclass of `Policy`; or what `compiled_policy` or `with_options` returned.
        costs: Each arm's cost, by name.
        constraint: What is good enough.
        horizon: The number of requests. The elimination policies, "cs-ucb" and "cs-etc" need it.
        seed: The seed of the policy's random stream. None is a fresh one.
        sigma: The standard deviation of Gaussian rewards. None means rewards from 0 to 1.
        evidence: What is known already: an instance with trials, or a table like `Router.evidence()`. An arm in it
            that is not in `costs` is retired. Only trials and means are taken, so the router's verdicts know nothing
            of shared tasks or of the instance's caveats. An instance whose own verdict is withheld is refused.
        **options: `kappa` for the elimination policies, `m` for "cs-etc", `doubt` for "cs-imed" and `delta` for
            "cs-lucb". The classes in `mabcs_lib.policies` explain them.

    Returns:
        The policy in its router, ready for `select` and `update`.
    """
    made = as_recipe(policy).build(costs, constraint, horizon, seed, sigma, **options)
    if isinstance(made, CompiledPolicy):
        made.spot_check()
    loaded = {} if evidence is None else _load(_as_table(evidence, constraint), made)
    return Router(Server(made, loaded))


def policy_from_json(text: str, policy_class: type[Policy] | None = None) -> Router:
    """The router that `Router.to_json` saved.

    Args:
        text: The JSON, of this release or an earlier one.
        policy_class: The class, for a policy of your own, since the text holds no code.

    Returns:
        A router that goes on exactly as the saved one would have.
    """
    return Router(saving.from_json(text, policy_class))


def _as_table(evidence: Instance | pd.DataFrame, constraint: Constraint) -> pd.DataFrame:
    """Evidence as a table of `COLUMNS`, unless it is biased."""
    if isinstance(evidence, Instance) and evidence.trials is not None:
        if isinstance(constraint, KnownReference) and constraint.reference in evidence.names:
            verdict = decide(evidence, KnownReference(constraint.reference, constraint.alpha))
        else:
            verdict = decide(evidence, SubsidizedBest(0))  # Under this, a verdict looks at every arm.
        if verdict.withheld:
            raise InputError(f"evidence is refused. {verdict.paragraphs[0]}")
        return evidence.to_frame().assign(trials=evidence.trials)
    if not isinstance(evidence, pd.DataFrame):
        raise ValueError(f"evidence must be an instance with trials, or a table of arm, trials and mean: {evidence!r}")
    if missing := unmatched(COLUMNS, evidence):
        raise ValueError(f"evidence needs the columns {COLUMNS}, but lacks {missing}")
    return evidence


def _load(rows: pd.DataFrame, policy: Policy) -> Loaded:
    """Start a new policy from a table of evidence. Rows of one arm are pooled."""
    checked_mean = real_number if policy.sigma else unit_reward
    offered = list(policy.offered_costs)
    arms = {spelling(arm): arm for arm in offered}  # A file's "101" is the arm 101.
    loaded: Loaded = {}
    for name, trials, mean in rows[COLUMNS].itertuples(index=False):
        arm = arms.get(spelling(name), plain(name))
        trials = whole_number(f"the trials of arm {arm!r} in evidence", trials, low=0)
        total = trials * checked_mean(f"the mean of arm {arm!r} in evidence", mean) if trials else 0.0
        earlier_trials, earlier_total = loaded.get(arm, NOT_LOADED)
        loaded[arm] = (earlier_trials + trials, earlier_total + total)

    # An arm that is not on offer is retired, unless that looks like a mistake: no arm matches, or only its case is off.
    retired = unmatched(loaded, offered)
    folded = {name.casefold() for name in arms}
    miscased = [arm for arm in retired if spelling(arm).casefold() in folded]
    refuse_strangers(retired if len(retired) == len(loaded) else miscased, "evidence", offered)
    for position, arm in enumerate(policy.arms):
        trials, total = loaded.get(arm, NOT_LOADED)
        if trials:
            policy.sent[position] += trials
            policy.observe(position, trials, total)
    return loaded
