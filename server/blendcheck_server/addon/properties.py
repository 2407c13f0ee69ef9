"""Reads Blender properties as plain values, and checks values before Blender would clamp or ignore them."""

import math
from typing import Any

from . import schema
from .blender import Struct
from .contract import Json, invalid


def read(owner: Struct, attribute: str) -> Any:
    """The value now. Blender hands out vectors and arrays as live views, so those are copied."""
    value = getattr(owner, attribute)
    kind = type(value).__name__
    if kind == "Matrix":
        return value.copy()
    return value[:] if kind in ("bpy_prop_array", "Vector", "Euler", "Quaternion", "Color") else value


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


def store(owner: Struct, attribute: str, value: Any, where: str) -> None:
    """Store a caller's value exactly, or raise INVALID_PARAMS. Keep the attribute in the transaction first."""
    prop = owner.bl_rna.properties[attribute]
    value = schema.check(_schema(prop), value, where)
    wanted: Any = set(value) if prop.is_enum_flag else value
    try:
        setattr(owner, attribute, wanted)
    except (TypeError, ValueError) as error:  # some enums know their options only at this point
        raise invalid(f"{where}: {error}") from None
    stored = read(owner, attribute)
    if prop.type == "FLOAT":
        pairs = zip(stored, wanted, strict=True) if prop.is_array else [(stored, wanted)]
        same = all(math.isclose(*pair, rel_tol=1e-4, abs_tol=1e-6) for pair in pairs)
    else:
        same = to_json(stored) == to_json(wanted)
    if not same:
        raise invalid(f"{where} cannot be {value!r} here: Blender would make it {to_json(stored)!r}.")


def _schema(prop: Struct) -> Json:
    if prop.type in ("ENUM", "STRING"):
        spec = {**schema.text("", schema.NAME_BYTES), "minLength": 0}
        return schema.array("", spec, 0, 32) if prop.is_enum_flag else spec
    spec = _scalar_schema(prop)
    return schema.array("", spec, prop.array_length, prop.array_length) if prop.is_array else spec


def _scalar_schema(prop: Struct) -> Json:
    if prop.type == "BOOLEAN":
        return schema.flag("")
    if prop.type == "INT":  # counts stop where Blender's slider does: 11 subdivision levels would freeze it
        return schema.integer("", prop.hard_min, prop.soft_max)
    return schema.number("")
