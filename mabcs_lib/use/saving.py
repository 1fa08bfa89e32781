"""A live policy as versioned JSON."""

import json
from typing import Any

import numpy as np

from ..paper.checks import ROUNDING, plain, whole_number
from .traffic import Traffic

FORMAT, VERSION = "mabcs-policy", 2
COUNTS = ("sent", "received", "reward_sums")


def _is_built_in(policy: Any) -> bool:
    return type(policy).__module__.startswith("mabcs_lib.")


def _state_names(policy: Any) -> list[str]:
    if _is_built_in(policy):
        return [*COUNTS, "block_arm", "block_left", *policy._state]
    return [name for name in vars(policy) if name not in policy._settings]


def policy_to_json(policy: Any) -> str:
    """The whole policy, random stream included, as text for `policy_from_json`."""
    stream = policy.rng.bit_generator.state
    saved = {
        "format": FORMAT,
        "version": VERSION,
        "policy": policy.name,
        "options": _encoded(policy.options, "options"),
        "costs": list(policy._all_costs.items()),
        "constraint": policy.constraint.to_dict(),
        "horizon": policy.horizon or None,
        "sigma": policy.sigma,
        # As text, because many JSON stores round 128-bit integers.
        "stream": {**stream, "state": {key: str(value) for key, value in stream["state"].items()}},
        "state": {name: _encoded(getattr(policy, name), name) for name in _state_names(policy)},
        "loaded": list(policy._loaded.items()),
        "traffic": vars(policy._server.traffic),
    }
    return json.dumps(saved)


def parsed(text: str) -> dict[str, Any]:
    """The saved fields, if this release can read them."""
    saved = json.loads(text, object_hook=_decoded)
    if saved["format"] != FORMAT or saved["version"] not in (1, VERSION):
        found = f"{saved['format']} version {saved['version']!r}"
        raise ValueError(f"the text holds {found}; this release reads {FORMAT} up to version {VERSION}")
    return saved


def restore(policy: Any, saved: dict[str, Any]) -> None:
    """Put saved state into a new policy of the same arguments, and check it."""
    if list(policy._all_costs) != [arm for arm, _ in saved["costs"]]:
        raise ValueError(
            "the saved costs are out of order, so arms would swap histories. To change a price, load the text as it "
            "was saved, then call make_policy(name, new_costs, constraint, evidence=policy.evidence())"
        )
    stream, state, names = saved["stream"], saved["state"], _state_names(policy)
    policy.rng.bit_generator.state = {**stream, "state": {key: int(n) for key, n in stream["state"].items()}}
    if saved["version"] == VERSION:
        policy._loaded = {arm: (int(trials), float(total)) for arm, (trials, total) in saved["loaded"]}
        policy._server.traffic = Traffic(**saved["traffic"])
    elif "doubt" in names:  # Version 1 had no such option, no evidence and no record of traffic.
        state.setdefault("doubt", policy.doubt)
    derived = vars(policy).keys() - names  # Version 1 saved these too, but they follow from the arguments.
    vars(policy).update({name: state[name] for name in [*names, *state] if name not in derived})
    _check(policy)


def _check(policy: Any) -> None:
    arms, traffic = len(policy.arms), vars(policy._server.traffic)
    numbers = {name: getattr(policy, name) for name in (*COUNTS, *(policy._state if _is_built_in(policy) else ()))}
    numbers |= traffic | {"block_arm": policy.block_arm}
    whole_number("the saved block_left", policy.block_left, low=0, high=np.inf)
    for name, value in numbers.items():
        if name == "history" or (name == "chosen" and value is None):
            continue
        if name in ("block_arm", "reference", "candidate", "chosen", "silent"):
            for position in np.ravel(value):
                whole_number(f"the saved {name}", position, low=0, high=arms - 1)
        else:
            array = np.array(value, float)
            is_free = name == "reward_sums" and policy.sigma is not None  # Gaussian rewards have no range.
            most = policy.received * (1 + ROUNDING) if name in ("reward_sums", "successes") else np.inf
            if (array.ndim or name in COUNTS) and array.shape != (arms,):
                raise ValueError(f"the text holds {array.size} entries of {name} for {arms} arms")
            if not (np.isfinite(array) & (is_free | (array >= 0) & (array <= most))).all():
                raise ValueError(f"the saved {name} cannot be {array.tolist()}")


def _encoded(value: Any, attribute: str) -> Any:
    """`value` in JSON's types. Whatever would come back changed is refused."""
    value = plain(value)
    if isinstance(value, np.ndarray) and value.dtype.kind in "bif":
        return {"ndarray": value.tolist(), "dtype": value.dtype.name}
    if isinstance(value, list):
        return [_encoded(item, attribute) for item in value]
    if type(value) is dict and all(isinstance(key, str) for key in value):
        return {key: _encoded(item, attribute) for key, item in value.items()}
    if value is None or isinstance(value, int | float | str):
        return value
    raise ValueError(
        f"cannot save {attribute!r}, which holds {value!r}: "
        "keep state in numbers, text, lists, dicts with text keys and NumPy arrays"
    )


def _decoded(item: dict[str, Any]) -> Any:
    return np.array(item["ndarray"], dtype=item["dtype"]) if item.keys() == {"ndarray", "dtype"} else item
