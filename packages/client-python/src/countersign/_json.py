"""JSON that means the same to Python and to the server."""

import json
import math
from collections.abc import Mapping
from typing import Any

JsonObject = Mapping[str, Any]

MAX_EXACT_NUMBER = 2**53 - 1
MAX_DEPTH = 64


def to_plain(value: object, path: str, depth: int = 0) -> Any:
    """Copies a value as dicts and lists, and refuses whatever would arrive as something else."""
    if value is None or isinstance(value, (str, bool)):
        return value
    if isinstance(value, (int, float)):
        if isinstance(value, float) and not math.isfinite(value):
            raise ValueError(f"`{path}` is {value}, which JSON cannot carry.")
        if abs(value) > MAX_EXACT_NUMBER:
            raise ValueError(f"`{path}` is beyond 2^53 - 1, so it might be rounded. Send it as a string.")
        return value
    if depth >= MAX_DEPTH:
        raise ValueError(f"`{path[:100]}` contains itself, or is nested more than {MAX_DEPTH} deep.")
    if isinstance(value, Mapping):
        if not all(isinstance(name, str) for name in value):
            raise TypeError(f"`{path}` has a key that is not a string, which JSON cannot carry.")
        return {name: to_plain(item, f"{path}.{name}", depth + 1) for name, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [to_plain(item, f"{path}[{index}]", depth + 1) for index, item in enumerate(value)]
    raise TypeError(f"`{path}` is a {type(value).__name__}, which JSON cannot carry. Send it as a string.")


def encode_body(body: JsonObject) -> bytes:
    """Names are sorted, so that equal values give equal bytes."""
    plain = {name: to_plain(value, name) for name, value in body.items()}
    text = json.dumps(plain, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return text.encode(errors="backslashreplace")


def without_none(**fields: object) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def is_same(one: object, other: object) -> bool:
    """Equality as JSON has it: 1 and 1.0 are the same, and 1 and True are not."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(is_same(item, other[name]) for name, item in one.items())
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(is_same, one, other))
    return isinstance(one, bool) == isinstance(other, bool) and one == other
