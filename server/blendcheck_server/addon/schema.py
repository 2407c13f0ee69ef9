"""Builds the JSON Schemas that tools publish, and checks arguments against those same schemas."""

import json
import re
import reprlib
from collections.abc import Iterable
from typing import Any

from .contract import Json, invalid

NAME_BYTES = 63  # Blender cuts a longer bone, group or modifier name, and before 5.0 any name.
MAX_NUMBER = 1_000_000  # This keeps sums and squares finite in Blender's 32-bit floats.
MAX_DEPTH = 32

_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "number": (int, float),
    "integer": (int,),
    "boolean": (bool,),
    "array": (list,),
    "object": (dict,),
}
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def text(description: str, max_bytes: int = 255) -> Json:
    return {"type": "string", "minLength": 1, "maxLength": max_bytes, "description": description}


def new_name(description: str) -> Json:
    return text(f"{description} At most {NAME_BYTES} bytes of UTF-8.", NAME_BYTES)


def choice(description: str, options: Iterable[str]) -> Json:
    return {"type": "string", "enum": list(options), "description": description}


def flag(description: str) -> Json:
    return {"type": "boolean", "description": description}


def number(description: str, low: float = -MAX_NUMBER, high: float = MAX_NUMBER) -> Json:
    return {"type": "number", "minimum": low, "maximum": high, "description": description}


def integer(description: str, low: int, high: int) -> Json:
    return {**number(description, low, high), "type": "integer"}


def array(description: str, items: Json, fewest: int, most: int) -> Json:
    return {"type": "array", "items": items, "minItems": fewest, "maxItems": most, "description": description}


def vector(description: str, low: float = -MAX_NUMBER, high: float = MAX_NUMBER) -> Json:
    return array(description, {"type": "number", "minimum": low, "maximum": high}, 3, 3)


def record(description: str, properties: dict[str, Json], required: Iterable[str]) -> Json:
    return {**mapping(description), "properties": properties, "required": list(required), "additionalProperties": False}


def mapping(description: str) -> Json:
    """An object with keys of the caller's choosing, which the handler checks."""
    return {"type": "object", "description": description}


def check(schema: Json, value: Any, where: str) -> Any:
    """Return `value` as the handler should see it, or raise INVALID_PARAMS naming the place."""
    kind = schema["type"]
    if type(value) is str and kind in ("array", "object"):
        value = _decode(value)
    elif type(value) is float and kind == "integer" and value.is_integer():
        value = int(value)
    if type(value) not in _TYPES[kind]:
        raise invalid(f"{where} must be of type {kind}, not {reprlib.repr(value)}.")
    if "enum" in schema and value not in schema["enum"]:
        raise invalid(f"{where} must be one of {', '.join(schema['enum'])}, not {reprlib.repr(value)}.")
    if "minimum" in schema and not schema["minimum"] <= value <= schema["maximum"]:  # NaN fails this test too.
        raise invalid(f"{where} must be from {schema['minimum']} to {schema['maximum']}, not {reprlib.repr(value)}.")
    if "maxLength" in schema:
        _check_text(schema, value, where)
    if kind == "array":
        fewest, most = schema["minItems"], schema["maxItems"]
        if not fewest <= len(value) <= most:
            wanted = most if fewest == most else f"{fewest} to {most}"
            raise invalid(f"{where} must have {wanted} items, not {len(value)}.")
        return [check(schema["items"], item, f"{where}[{index}]") for index, item in enumerate(value)]
    return _check_record(schema, value, where) if "properties" in schema else value


def check_depth(value: Any) -> None:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        nested = [item.values() if type(item) is dict else item for item in level if type(item) in (dict, list)]
        if not nested:
            return
        level = [child for children in nested for child in children]
    raise invalid(f"Arguments are nested more than {MAX_DEPTH} levels deep.")


def _decode(value: str) -> Any:
    """Some clients send a list or an object as a JSON string."""
    try:
        decoded = json.loads(value)
    except (ValueError, RecursionError):
        return value
    check_depth(decoded)
    return decoded


def _check_text(schema: Json, value: str, where: str) -> None:
    if _UNSTORABLE.search(value):
        raise invalid(f"{where} contains a NUL or a lone surrogate, which Blender cannot store.")
    fewest, most, size = schema["minLength"], schema["maxLength"], len(value.encode())
    if not fewest <= size <= most:
        raise invalid(f"{where} must be {fewest} to {most} bytes of UTF-8, not {size}.")


def _check_record(schema: Json, value: Json, where: str) -> Json:
    known, prefix = schema["properties"], f"{where}." if where else ""
    for key in value:
        if key not in known:
            raise invalid(f"{where or 'The tool'} has no parameter {reprlib.repr(key)}. It takes: {', '.join(known)}.")
    # Some clients send null for a parameter that they leave out.
    value = {key: item for key, item in value.items() if item is not None}
    for key in schema["required"]:
        if key not in value:
            raise invalid(f"{prefix}{key} is required.")
    return {key: check(known[key], item, prefix + key) for key, item in value.items()}
