"""Reads Blender properties as plain values, and checks values before Blender would clamp or ignore them."""

import math
from typing import Any

from . import schema
from .blender import Struct
from .contract import Json, invalid


def read(owner: Struct, attribute: str) -> Any:
    """The value now. Blender hands out vectors and arrays as live views, so those are copied."""
    value = getattr(owner, attribute)
    if type(value).__name__ == "bpy_prop_array":
        return value[:]
    return value.copy() if type(value).__name__ in ("Vector", "Euler", "Quaternion", "Color", "Matrix") else value


def to_json(value: Any) -> Any:
    if isinstance(value, float):
        return round(value, 5) + 0.0 if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    return sorted(value) if isinstance(value, set) else [to_json(item) for item in value]


def settings_of(struct: Struct) -> dict[str, Struct]:
    """The definitions of the plain properties that a caller may set, by identifier."""
    return {
        prop.identifier: prop
        for prop in struct.bl_rna.properties
        if not prop.is_readonly and prop.type not in ("POINTER", "COLLECTION")
    }


def checked(prop: Struct, value: Any, where: str) -> Any:
    """`value` ready to store in the property, or INVALID_PARAMS."""
    if prop.type == "ENUM":
        spec = schema.choice("", prop.enum_items.keys())
        if prop.is_enum_flag:
            return set(schema.check(schema.array("", spec, 0, len(prop.enum_items)), value, where))
        return schema.check(spec, value, where)
    if prop.type == "STRING":
        if prop.subtype in ("FILE_PATH", "DIR_PATH"):
            raise invalid(f"{where} is a file path, which this server does not set.")
        return schema.check({**schema.text("", schema.NAME_BYTES), "minLength": 0}, value, where)
    spec = _scalar_schema(prop)
    return schema.check(
        schema.array("", spec, prop.array_length, prop.array_length) if prop.is_array else spec, value, where
    )


def _scalar_schema(prop: Struct) -> Json:
    if prop.type == "BOOLEAN":
        return schema.flag("")
    if prop.type == "INT":  # counts stop where Blender's slider does: 11 subdivision levels would freeze it
        return schema.integer("", prop.hard_min, prop.soft_max)
    return schema.number("", max(prop.hard_min, -schema.MAX_NUMBER), min(prop.hard_max, schema.MAX_NUMBER))
