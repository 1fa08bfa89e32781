"""A live policy as versioned JSON. The rule and the traffic each check their own part."""

import json
import math
from typing import Any

import numpy as np

from ...paper.checks import ROUNDING, plain, real_number, whole_number
from ...paper.policies.rule import Rule
from .evidence import Loaded
from .pulls_in_flight import Traffic
from .server import Server

FORMAT = "mabcs-policy"
VERSION = 2


def as_json(rule: Rule, server: Server) -> str:
    """See `Policy.to_json`."""
    stream = rule.rng.bit_generator.state
    saved = {
        "format": FORMAT,
        "version": VERSION,
        "policy": rule.name,
        "options": _encoded(rule.options, "options"),
        "costs": list(rule.offered_costs.items()),
        "constraint": rule.constraint.to_dict(),
        "horizon": rule.horizon or None,
        "sigma": rule.sigma,
        # As text, because many JSON stores round 128-bit integers.
        "stream": {**stream, "state": {key: str(value) for key, value in stream["state"].items()}},
        "state": {name: _encoded(value, name) for name, value in rule.export_state().items()},
        "loaded": list(server.loaded.items()),
        "traffic": server.traffic.to_dict(),
    }
    return json.dumps(saved)


def parsed(text: str) -> dict[str, Any]:
    """The saved fields, if this release can read them."""
    saved = json.loads(text, object_hook=_decoded)
    if saved["format"] != FORMAT or saved["version"] not in (1, VERSION):
        found = f"{saved['format']} version {saved['version']!r}"
        raise ValueError(f"the text holds {found}; this release reads {FORMAT} up to version {VERSION}")
    return saved


def resume(rule: Rule, server: Server, saved: dict[str, Any]) -> None:
    """Put saved fields into a new rule of the same arguments, and into its server."""
    if list(rule.offered_costs) != [arm for arm, _ in saved["costs"]]:
        raise ValueError(
            "the saved costs are out of order, so arms would swap histories. To change a price, load the text as it "
            "was saved, then call make_policy(name, new_costs, constraint, evidence=policy.evidence())"
        )
    stream = saved["stream"]
    rule.rng.bit_generator.state = {**stream, "state": {key: int(text) for key, text in stream["state"].items()}}
    rule.import_state(saved["state"])
    if saved["version"] > 1:  # Version 1 had no evidence, and no record of traffic.
        server.loaded = _checked_evidence(rule, saved["loaded"])
        server.traffic = Traffic.from_dict(saved["traffic"], len(rule.arms))


def _checked_evidence(rule: Rule, saved: list[Any]) -> Loaded:
    # Loaded trials are among an arm's rewards, unless a reader's own rule forgets some.
    received = dict(zip(rule.arms, rule.received.tolist(), strict=True)) if rule.is_built_in() else {}
    loaded = {}
    for arm, (trials, total) in saved:
        trials = whole_number(f"the loaded trials of arm {arm!r}", trials, 0, received.get(arm, math.inf))
        span = () if rule.sigma else (0, trials * (1 + ROUNDING))
        loaded[arm] = (trials, real_number(f"the loaded reward sum of arm {arm!r}", total, *span))
    return loaded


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
