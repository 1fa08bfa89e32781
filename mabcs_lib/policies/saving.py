"""A live policy as versioned JSON."""

import json
from typing import Any

import numpy as np

from ..checks import plain
from ..constraints import constraint_from_dict
from .base import Policy
from .registry import BUILT_IN

FORMAT, VERSION = "mabcs-policy", 1


def policy_to_json(policy: Policy) -> str:
    """The text behind `Policy.to_json`."""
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
        "state": {key: _encoded(value, key) for key, value in vars(policy).items() if key not in policy._settings},
    }
    return json.dumps(saved)


def policy_from_json(text: str, policy_class: type[Policy] | None = None) -> Policy:
    """The policy that `to_json` saved. The text holds no code, so pass `policy_class` for a policy of your own."""
    try:
        saved = json.loads(text, object_hook=_decoded)
        if saved["format"] != FORMAT or saved["version"] != VERSION:
            raise ValueError(
                f"the text holds {saved['format']} version {saved['version']!r}; this release reads {FORMAT} {VERSION}"
            )
        policy_class = policy_class or BUILT_IN.get(saved["policy"])
        if policy_class is None or policy_class.name != saved["policy"]:
            raise ValueError(f"the text holds the policy {saved['policy']!r}: pass its class as policy_class")
        constraint = constraint_from_dict(saved["constraint"])
        costs, stream, state = dict(saved["costs"]), saved["stream"], saved["state"]
        policy = policy_class(costs, constraint, saved["horizon"], sigma=saved["sigma"], **saved["options"])
        policy.rng.bit_generator.state = {**stream, "state": {key: int(n) for key, n in stream["state"].items()}}
        for key in vars(policy).keys() - policy._settings - state.keys():
            raise KeyError(key)
        for key in ("sent", "received", "reward_sums"):
            if state[key].shape != (len(policy.arms),):
                raise ValueError(f"the text holds {len(state[key])} entries of {key} for {len(policy.arms)} arms")
        vars(policy).update(state)
    except (json.JSONDecodeError, AttributeError, KeyError, TypeError) as error:
        raise ValueError(f"the text is not a whole saved policy ({type(error).__name__}: {error})") from error
    return policy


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
