"""Turns a function's typed values into JSON, and back."""

import json
import math
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from typing import Annotated, Any

from pydantic import PlainSerializer, Secret, SecretBytes, SecretStr, TypeAdapter, ValidationError, WithJsonSchema
from pydantic_core import PydanticSerializationError

from ._json import MAX_EXACT_NUMBER, to_plain

LongInt = Annotated[
    int,
    PlainSerializer(str, return_type=str, when_used="json"),
    WithJsonSchema({"type": "string", "pattern": "^(0|-?[1-9][0-9]*)$"}),
]
"""An `int` of any size, such as a 64-bit id. It travels as a string, so that no reader rounds it."""


def _items_of(value: object) -> list[Any]:
    if isinstance(value, dict):
        return list(value.values())
    return list(value) if isinstance(value, (list, tuple, set, frozenset)) else []


def _refuse_what_json_would_change(value: object, name: str) -> None:
    if isinstance(value, Iterator):
        raise TypeError(f"`{name}` holds an iterator, which showing it would use up. Pass a list.")
    if isinstance(value, (Secret, SecretStr, SecretBytes)):
        raise TypeError(f"`{name}` holds a secret, which must not be recorded. List it in `omit`.")
    if (isinstance(value, float) and not math.isfinite(value)) or (
        isinstance(value, Decimal) and not value.is_finite()
    ):
        raise ValueError(f"`{name}` holds {value}, which JSON cannot carry.")
    if isinstance(value, dict) and len(set(map(str, value))) < len(value):
        raise ValueError(f"`{name}` holds two keys that are the same in JSON.")
    for item in _items_of(value):
        _refuse_what_json_would_change(item, name)


def _sort_sets(native: object, plain: Any) -> None:
    """A set's order differs between processes, so a retry after a restart would look like another request."""
    if isinstance(native, (set, frozenset)) and isinstance(plain, list):
        plain.sort(key=json.dumps)
        return
    for native_item, plain_item in zip(_items_of(native), _items_of(plain), strict=False):
        _sort_sets(native_item, plain_item)


def _spell_out_long_numbers(plain: Any) -> Any:
    if isinstance(plain, dict):
        return {name: _spell_out_long_numbers(item) for name, item in plain.items()}
    if isinstance(plain, list):
        return [_spell_out_long_numbers(item) for item in plain]
    return str(plain) if isinstance(plain, (int, float)) and abs(plain) > MAX_EXACT_NUMBER else plain


class Codec:
    """One parameter, or a result. Fields go by their names, since an alias may differ between the two directions."""

    def __init__(self, name: str, hint: Any) -> None:
        self.name = name
        self.adapter: TypeAdapter[Any] = TypeAdapter(hint)

    def _dump(self, value: object) -> Any:
        options: dict[str, Any] = {"by_alias": False, "round_trip": True, "warnings": False}
        try:
            native = self.adapter.dump_python(value, **options)
            _refuse_what_json_would_change(native, self.name)
            plain = self.adapter.dump_python(value, mode="json", **options)
        except (PydanticSerializationError, UnicodeError, RecursionError) as error:
            raise TypeError(
                f"`{self.name}` has no JSON form. If no reviewer needs to see it, list it in `omit`."
            ) from error
        _sort_sets(native, plain)
        return plain

    def _as_hinted(self, value: object) -> object:
        """Callers pass 15 where the hint is `Decimal`, whose schema takes only a string."""
        if type(value) in (int, float):
            with suppress(ValidationError):
                if isinstance(self.adapter.validate_python(value), Decimal):
                    return Decimal(str(value))
        return value

    def encode(self, value: object) -> Any:
        plain = self._dump(self._as_hinted(value))
        if _spell_out_long_numbers(plain) != plain:
            raise ValueError(
                f"`{self.name}` holds a number beyond 2^53 - 1, which might be rounded. "
                "Give it the type `countersign.LongInt`, `Decimal` or `str`."
            )
        return to_plain(plain, self.name)

    def encode_result(self, value: object) -> Any:
        """The effect has happened, so a long number is kept as a string rather than refused."""
        return to_plain(_spell_out_long_numbers(self._dump(value)), self.name)

    def decode(self, plain: object) -> Any:
        try:
            return self.adapter.validate_json(json.dumps(plain), by_alias=False, by_name=True)
        except ValidationError as error:
            faults = "; ".join(
                f"`{'.'.join(map(str, (self.name, *fault['loc'])))}`: {fault['msg']}" for fault in error.errors()
            )
            raise ValueError(faults) from None

    def survives(self, value: object) -> bool:
        """Its JSON holds all of it, so an edit of that JSON loses nothing else."""
        return bool(self.decode(self.encode(value)) == self.adapter.validate_python(value))
