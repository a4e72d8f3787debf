"""The JSON Schema of a function's arguments, in the part of the language that the server loads."""

import json
import math
import re
from collections.abc import Mapping
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from ._json import MAX_EXACT_NUMBER
from ._signature import Signature, is_required

HOLD_SCHEMAS_BY_NAME = {"properties", "patternProperties", "$defs"}
HOLD_SCHEMAS = {"allOf", "anyOf", "oneOf", "not", "items", "prefixItems", "additionalProperties", "propertyNames"}
BOUNDS = {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"} | {
    end + what for end in ("min", "max") for what in ("Length", "Items", "Properties")
}
PLAIN_KEYWORDS = {"$ref", "type", "description", "enum", "const", "required", "uniqueItems"}
FORMATS = re.compile(r"date|time|date-time|duration|email|ipv4|ipv6|uri|uuid[1-8]?")
# Look-around, back-references, atomic and possessive matching, Python's own flags and escapes, and large counts.
BEYOND_RE2 = re.compile(r"\(\?(?!:|P<|i\))|\\[1-9ZNUu]|[*+?}]\+|\{(\d*,)?\d{4}")
CLOCK = r"\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)?"


class _AsSent(GenerateJsonSchema):
    """Pydantic describes all that it can read. This describes the one form that the client sends."""

    def decimal_schema(self, schema: core_schema.DecimalSchema) -> JsonSchemaValue:
        return {"type": "string", "pattern": r"^-?[0-9]+(\.[0-9]+)?(E[+-][0-9]+)?$"}

    # These two formats would refuse a value that has no time zone.
    def datetime_schema(self, schema: core_schema.DatetimeSchema) -> JsonSchemaValue:
        if schema.get("tz_constraint") == "aware":
            return super().datetime_schema(schema)
        return {"type": "string", "pattern": rf"^\d{{4}}-\d\d-\d\dT{CLOCK}$"}

    def time_schema(self, schema: core_schema.TimeSchema) -> JsonSchemaValue:
        return {"type": "string", "pattern": f"^{CLOCK}$"}


def _can_load(keyword: str, value: Any) -> bool:
    if keyword in BOUNDS:
        return isinstance(value, (int, float)) and math.isfinite(value) and abs(value) <= MAX_EXACT_NUMBER
    if keyword == "format":
        return FORMATS.fullmatch(value) is not None
    if keyword == "pattern":
        return BEYOND_RE2.search(value) is None
    return keyword in PLAIN_KEYWORDS


def _fit(schema: Any, dropped: list[str]) -> Any:
    if isinstance(schema, list):
        return [_fit(item, dropped) for item in schema]
    if not isinstance(schema, dict):
        return schema
    fitted: dict[str, Any] = {}
    for keyword, value in schema.items():
        if keyword == "patternProperties" and not all(_can_load("pattern", name) for name in value):
            dropped.append(f"{keyword}: {json.dumps(list(value))}")
        elif keyword in HOLD_SCHEMAS_BY_NAME:
            fitted[keyword] = {name: _fit(item, dropped) for name, item in value.items()}
        elif keyword in HOLD_SCHEMAS:
            fitted[keyword] = _fit(value, dropped)
        elif _can_load(keyword, value):
            fitted[keyword] = value
        elif keyword in BOUNDS or keyword in ("pattern", "format"):
            dropped.append(f"{keyword}: {json.dumps(value, default=str)}")
    # The client sends the function's own defaults. A copy that the server filled in would go out of date.
    if schema.get("default") is not None:
        hint = f"The default is {json.dumps(schema['default'], ensure_ascii=False)}."
        fitted["description"] = f"{fitted.get('description', '')} {hint}".strip()
    return fitted


def schema_of(signature: Signature, descriptions: Mapping[str, str]) -> tuple[dict[str, Any], list[str]]:
    """Gives the schema, and the constraints that had to be left out of it."""
    schemas, definitions = TypeAdapter.json_schemas(
        [(name, "validation", codec.adapter) for name, codec in signature.codecs.items()],
        by_alias=False,
        schema_generator=_AsSent,
    )
    properties = {name: dict(schema) for (name, _), schema in schemas.items()}
    for name, schema in properties.items():
        if name in descriptions:
            schema.setdefault("description", descriptions[name])
        schema["default"] = signature.defaults.get(name)
    required = [name for name, parameter in signature.shown.items() if is_required(parameter)]
    dropped: list[str] = []
    return _fit({"type": "object", "required": required, "properties": properties, **definitions}, dropped), dropped
