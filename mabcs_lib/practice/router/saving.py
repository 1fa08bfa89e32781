"""A live policy as versioned JSON."""

import json
import math
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from ...checks import ROUNDING, plain
from ...constraints import FixedThreshold, constraint_from_dict
from ...policies.base import Policy
from ...policies.options import option_owners
from ...policies.pairwise import PE, schedule
from ...policies.registry import BUILT_IN, is_built_in
from .server import Server
from .traffic import Delay, Traffic

FORMAT = "mabcs-policy"
VERSION = 2
BLOCK = {"block_arm", "block_left"}  # The router's block under way, which the format keeps beside the policy's state.

_BARE = Policy({0: 0}, FixedThreshold(0))
SETTINGS = vars(_BARE).keys() - _BARE._state_limits().keys()  # The attributes that follow from any policy's arguments.


def _state(policy: Policy) -> dict[str, Any]:
    """The attributes that change as a policy runs. For a reader's own class, that is all that it has set."""
    if is_built_in(type(policy)):
        return {name: getattr(policy, name) for name in policy._state_limits()}
    state = {name: value for name, value in vars(policy).items() if name not in SETTINGS}
    if taken := BLOCK & state.keys():
        raise ValueError(f"cannot save {min(taken)!r}, since the router saves its own under that name: rename it")
    return state


def _flat(traffic: Traffic) -> dict[str, Any]:
    """The saved form of a record of traffic. So the names of its fields are part of the format."""
    fields = asdict(traffic)
    delay = fields.pop("delay")
    return fields | delay


def as_json(server: Server) -> str:
    """See `Router.to_json`."""
    policy = server.policy
    if is_built_in(type(policy)):
        _refuse_edited_settings(policy)
    state = {**_state(policy), "block_arm": server.block_arm, "block_left": server.block_left}
    saved = {
        "format": FORMAT,
        "version": VERSION,
        "policy": policy.name,
        "options": _encoded(policy.options, "options"),
        "costs": list(policy.offered_costs.items()),
        "constraint": policy.constraint.to_dict(),
        "horizon": policy.horizon or None,
        "sigma": policy.sigma,
        "stream": _with_state_as(str, policy.rng.bit_generator.state),  # Many JSON stores round 128-bit integers.
        "state": {name: _encoded(value, name) for name, value in state.items()},
        "loaded": list(server.loaded.items()),
        "traffic": _flat(server.traffic),
    }
    return json.dumps(saved)


def _refuse_edited_settings(policy: Policy) -> None:
    """A built-in policy's settings are not saved, but worked out again from its options. An edit would be lost."""
    arguments = (policy.offered_costs, policy.constraint, policy.horizon or None)
    fresh = type(policy)(*arguments, seed=0, sigma=policy.sigma, **policy.options)
    for name in vars(fresh).keys() - SETTINGS - _state(fresh).keys():
        if not np.array_equal(getattr(fresh, name), getattr(policy, name)):
            raise ValueError(
                f"the policy's {name} was changed, and that cannot be saved. Make a new router with that option, and "
                "evidence=router.evidence()"
            )


def from_json(text: str, policy_class: type[Policy] | None) -> Server:
    """See `policy_from_json`."""
    try:
        saved = json.loads(text, object_hook=_decoded)
        version = saved["version"]
        if saved["format"] != FORMAT or version not in (1, VERSION):
            found = f"{saved['format']} version {version!r}"
            raise ValueError(f"the text holds {found}; this release reads {FORMAT} up to version {VERSION}")
        server = Server(_new_policy(saved, policy_class), {})
        _restore_state(server.policy, saved["state"])
        _restore_block(server, saved["state"])
        if version > 1:  # Version 1 had no evidence, and no record of traffic.
            _restore_evidence(server, saved["loaded"])
            _restore_traffic(server, saved["traffic"])
    except (json.JSONDecodeError, AttributeError, KeyError, OverflowError, TypeError) as error:
        raise ValueError(f"the text is not a whole saved policy ({error!r})") from error
    return server


def _new_policy(saved: dict[str, Any], policy_class: type[Policy] | None) -> Policy:
    """A policy with the saved arguments and random stream."""
    name = saved["policy"]
    policy_class = policy_class or BUILT_IN.get(name)
    if policy_class is None or policy_class.name != name:
        raise ValueError(f"the text holds the policy {name!r}: pass its class as policy_class")
    costs = dict(saved["costs"])
    constraint = constraint_from_dict(saved["constraint"])
    policy = policy_class(costs, constraint, saved["horizon"], sigma=saved["sigma"], **saved["options"])
    if list(policy.offered_costs) != list(costs):
        raise ValueError(
            "the saved costs are out of order, so arms would swap histories. To change a price, load the text as it "
            "was saved, then call make_policy(name, new_costs, constraint, evidence=policy.evidence())"
        )
    policy.rng.bit_generator.state = _with_state_as(int, saved["stream"])
    return policy


def _restore_state(policy: Policy, saved: dict[str, Any]) -> None:
    """Give a new policy its saved state, unless some of that is missing or impossible."""
    fresh = _state(policy)
    derived = vars(policy).keys() - fresh.keys()  # These follow from the arguments, even if the text has them.
    for name in saved.keys() - derived - BLOCK:
        vars(policy)[name] = saved[name]
    options = option_owners(type(policy)).keys()  # An older release may not have kept one as an attribute.
    if missing := fresh.keys() - saved.keys() - options:
        raise KeyError(*missing)
    if isinstance(policy, PE) and policy.schedule == _rounds_before_0_6(policy):
        policy.schedule = fresh.get("schedule", policy.schedule)

    # A reader's own class may mean other things by its parent's attributes, so only its counts are checked.
    limits = policy._state_limits() if is_built_in(type(policy)) else Policy._state_limits(policy)
    for name, limit in limits.items():
        is_unset = saved[name] is None and fresh[name] is None
        if limit is not None and not is_unset:
            _check(name, saved[name], fresh[name], high=limit)
    _check_sums(policy, policy.reward_sums, policy.received)


def _rounds_before_0_6(policy: PE) -> list[list[float]] | None:
    """With σ < ½, those had too few samples. A subclass saved them with its state, and gets today's in their place."""
    if policy.sigma is None or policy.sigma >= 0.5:
        return None
    noise = 2 * policy.sigma
    rounds = []
    for w in range(len(schedule(policy.horizon))):
        log_term = math.log(policy.horizon / 4**w)
        quota = math.ceil(noise**2 * 2 * log_term * 4**w)
        rounds.append([quota, noise * math.sqrt(log_term / (2 * quota))])
    return rounds


def _restore_block(server: Server, saved: dict[str, Any]) -> None:
    _check("block_arm", saved["block_arm"], fresh=0, high=len(server.positions) - 1)
    _check("block_left", saved["block_left"], fresh=0, high=math.inf)
    server.block_arm = saved["block_arm"]
    server.block_left = saved["block_left"]


def _restore_evidence(server: Server, saved: list[Any]) -> None:
    policy = server.policy
    # Loaded trials are among an arm's rewards, unless a reader's own class forgets some.
    received = dict(zip(policy.arms, policy.received.tolist(), strict=True)) if is_built_in(type(policy)) else {}
    for arm, (trials, total) in saved:
        _check("trials", trials, fresh=0, high=received.get(arm, math.inf))
        _check_sums(policy, total, trials)
        server.loaded[arm] = (trials, total)


def _restore_traffic(server: Server, saved: dict[str, Any]) -> None:
    """No time or count of pulls can be past the clock."""
    fresh = _flat(server.traffic)
    clock = saved["clock"]
    limits = {"answers": math.inf, "answered_pulls": saved["answers"] * (clock + 1)}
    for name in fresh.keys() - {"silent"}:
        _check(name, saved[name], fresh[name], high=limits.get(name, clock))
    for arm in saved["silent"]:
        _check("silent arm", arm, fresh=0, high=len(server.positions) - 1)
    delay = Delay(**{name: saved.pop(name) for name in asdict(Delay())})
    server.traffic = Traffic(**saved, delay=delay)


def _check(name: str, saved: object, fresh: Any, high: float | np.ndarray, low: float = 0) -> None:
    """Refuse a saved value unless it is shaped like a fresh one, and holds finite numbers from `low` to `high`."""
    array = np.asarray(saved)
    kinds = "bi" if isinstance(fresh, int | None) else "bif"  # NumPy's letters for booleans, integers and floats.
    is_alike = array.shape == np.shape(fresh) and array.dtype.kind in kinds
    if not is_alike or not np.all(np.isfinite(array) & (low <= array) & (array <= high)):
        raise ValueError(f"the saved {name} cannot be {array.tolist()}")


def _check_sums(policy: Policy, sums: object, counts: int | np.ndarray) -> None:
    """Rewards from 0 to 1 sum to at most their count. Gaussian ones may sum to anything."""
    like_sums = np.zeros(np.shape(counts))
    if policy.sigma is None:
        _check("reward_sums", sums, like_sums, high=counts * (1 + ROUNDING))
    else:
        _check("reward_sums", sums, like_sums, high=math.inf, low=-math.inf)


def _with_state_as(kind: type, stream: Mapping[str, Any]) -> dict[str, Any]:
    """A random stream's record, with its two large numbers as text or as integers."""
    numbers = {key: kind(value) for key, value in stream["state"].items()}
    return {**stream, "state": numbers}


def _encoded(value: Any, attribute: str) -> Any:
    """`value` in JSON's types. Whatever would come back changed is refused."""
    value = plain(value)
    if isinstance(value, np.ndarray) and value.dtype.kind in "bif":
        return {"ndarray": value.tolist(), "dtype": value.dtype.name}
    if isinstance(value, list):
        return [_encoded(item, attribute) for item in value]
    if type(value) is dict and all(isinstance(key, str) for key in value):
        return {key: _encoded(item, attribute) for key, item in value.items()}
    if isinstance(value, int | float | str | None):
        return value
    raise ValueError(
        f"cannot save {attribute!r}, which holds {value!r}: "
        "keep state in numbers, text, lists, dicts with text keys and NumPy arrays"
    )


def _decoded(item: dict[str, Any]) -> np.ndarray | dict[str, Any]:
    """A JSON object as the array that `_encoded` made it from, or else as it is."""
    return np.array(item["ndarray"], dtype=item["dtype"]) if item.keys() == {"ndarray", "dtype"} else item
