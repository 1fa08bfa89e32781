"""A live policy as versioned JSON."""

import json
import math
from dataclasses import asdict
from typing import Any

import numpy as np

from ...checks import ROUNDING, plain
from ...constraints import FixedThreshold, constraint_from_dict
from ...policies.base import Policy
from ...policies.registry import BUILT_IN
from .server import Server
from .traffic import Delay, Traffic

FORMAT = "mabcs-policy"
VERSION = 2
COUNTS = {"sent", "received", "reward_sums", "block_arm", "block_left"}  # What changes in every policy,
PROGRESS = {"successes", "rounds", "reference", "candidate", "chosen", "history", "active", "searching"}  # and in some.
SETTINGS = vars(Policy({0: 0}, FixedThreshold(0))).keys() - COUNTS  # These follow from any policy's arguments.


def _is_built_in(policy: Policy) -> bool:
    return type(policy) in BUILT_IN.values()


def _state(policy: Policy) -> dict[str, Any]:
    """The attributes that change as a policy runs. For a reader's own class, that is all that it has set."""
    names = COUNTS | PROGRESS if _is_built_in(policy) else vars(policy).keys() - SETTINGS
    return {name: value for name, value in vars(policy).items() if name in names}


def _flat(traffic: Traffic) -> dict[str, Any]:
    """The saved form of a record of traffic. So the names of its fields are part of the format."""
    fields = asdict(traffic)
    delay = fields.pop("delay")
    return fields | delay


def as_json(server: Server) -> str:
    """See `Router.to_json`."""
    policy = server.policy
    stream = policy.rng.bit_generator.state
    saved = {
        "format": FORMAT,
        "version": VERSION,
        "policy": policy.name,
        "options": _encoded(policy.options, "options"),
        "costs": list(policy.offered_costs.items()),
        "constraint": policy.constraint.to_dict(),
        "horizon": policy.horizon or None,
        "sigma": policy.sigma,
        "stream": _with_state_as(str, stream),  # Many JSON stores round 128-bit integers.
        "state": {name: _encoded(value, name) for name, value in _state(policy).items()},
        "loaded": list(server.loaded.items()),
        "traffic": _flat(server.traffic),
    }
    return json.dumps(saved)


def from_json(text: str, policy_class: type[Policy] | None) -> Server:
    """See `policy_from_json`."""
    try:
        saved = json.loads(text, object_hook=_decoded)
        version = saved["version"]
        if saved["format"] != FORMAT or version not in (1, VERSION):
            found = f"{saved['format']} version {version!r}"
            raise ValueError(f"the text holds {found}; this release reads {FORMAT} up to version {VERSION}")
        policy = _restored(saved, policy_class)
        server = Server(policy, {})
        if version > 1:  # Version 1 had no evidence, and no record of traffic.
            _restore_evidence(server, saved["loaded"])
            _restore_traffic(server, saved["traffic"])
    except (json.JSONDecodeError, AttributeError, KeyError, OverflowError, TypeError) as error:
        raise ValueError(f"the text is not a whole saved policy ({error!r})") from error
    return server


def _restored(saved: dict[str, Any], policy_class: type[Policy] | None) -> Policy:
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

    fresh = _state(policy)
    state = saved["state"]
    derived = vars(policy).keys() - fresh.keys()  # These follow from the arguments, even if the text has them.
    vars(policy).update({name: state[name] for name in state.keys() - derived})
    if missing := fresh.keys() - state.keys() - {"doubt"}:  # In version 1, CS-IMED had no such option.
        raise KeyError(*missing)

    limits: dict[str, Any] = dict.fromkeys(["block_arm", "reference", "candidate", "chosen"], len(policy.arms) - 1)
    limits.update(successes=policy.received, rounds=len(getattr(policy, "schedule", ())), active=1, searching=1)
    checked = fresh.keys() - {"history"} if _is_built_in(policy) else COUNTS  # Another class may mean other things.
    for name in sorted(checked - {"reward_sums"}):
        if state[name] is not None or fresh[name] is not None:
            _check(name, state[name], fresh[name], limits.get(name, math.inf))
    _check_sums(policy, policy.reward_sums, policy.received)
    return policy


def _restore_evidence(server: Server, saved: list[Any]) -> None:
    policy = server.policy
    # Loaded trials are among an arm's rewards, unless a reader's own class forgets some.
    received = dict(zip(policy.arms, policy.received, strict=True)) if _is_built_in(policy) else {}
    for arm, (trials, total) in saved:
        _check("trials", trials, 0, received.get(arm, math.inf))
        _check_sums(policy, total, trials)
        server.loaded[arm] = (trials, total)


def _restore_traffic(server: Server, saved: dict[str, Any]) -> None:
    """No time or count of pulls can be past the clock."""
    fresh = _flat(server.traffic)
    clock = saved["clock"]
    limits = {"answers": math.inf, "answered_pulls": saved["answers"] * (clock + 1)}
    for name in fresh.keys() - {"silent"}:
        _check(name, saved[name], fresh[name], limits.get(name, clock))
    for arm in saved["silent"]:
        _check("silent arm", arm, 0, len(server.positions) - 1)
    delay = Delay(**{name: saved.pop(name) for name in asdict(Delay())})
    server.traffic = Traffic(**saved, delay=delay)


def _check(name: str, saved: Any, fresh: Any, high: Any, low: float = 0) -> None:
    """Refuse a saved value unless it is shaped like a fresh one, and holds finite numbers from `low` to `high`."""
    array = np.asarray(saved)
    kinds = "bi" if isinstance(fresh, int | None) else "bif"
    is_alike = array.shape == np.shape(fresh) and array.dtype.kind in kinds
    if not is_alike or not np.all(np.isfinite(array) & (low <= array) & (array <= high)):
        raise ValueError(f"the saved {name} cannot be {array.tolist()}")


def _check_sums(policy: Policy, sums: Any, counts: Any) -> None:
    limits = (math.inf, -math.inf) if policy.sigma else (counts * (1 + ROUNDING), 0)
    _check("reward_sums", sums, 1.0 * counts, *limits)


def _with_state_as(kind: type, stream: Any) -> dict[str, Any]:
    return stream | {"state": {key: kind(value) for key, value in stream["state"].items()}}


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


def _decoded(item: dict[str, Any]) -> Any:
    return np.array(item["ndarray"], dtype=item["dtype"]) if item.keys() == {"ndarray", "dtype"} else item
