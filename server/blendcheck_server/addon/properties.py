"""Reads Blender properties as plain values, and checks values before Blender would clamp or ignore them."""

import math
from typing import Any

from . import schema
from .blender import Struct, bpy

_SOCKET_TYPES = {"VALUE": "NodeSocketFloat", "INT": "NodeSocketInt", "VECTOR": "NodeSocketVector"}


def read(owner: Struct, attribute: str) -> Any:
    """The value now. Blender hands out vectors and arrays as live views, so those are copied."""
    value = getattr(owner, attribute)
    kind = type(value).__name__
    if kind == "Matrix":
        return value.copy()
    if kind in ("bpy_prop_array", "Vector", "Euler", "Quaternion", "Color"):
        return value[:]
    return value


def to_json(value: Any) -> Any:
    if isinstance(value, float):
        # JSON has no NaN or infinity. Adding zero turns -0.0 into 0.0.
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


def checked(owner: Struct, attribute: str, value: Any, where: str) -> Any:
    """Return a caller's value as Blender takes it, or raise INVALID_PARAMS if it is outside the range of its slider."""
    prop = owner.bl_rna.properties[attribute]
    if prop.type in ("ENUM", "STRING"):
        spec = {**schema.text("", schema.NAME_BYTES), "minLength": 0}
    elif prop.type == "BOOLEAN":
        spec = schema.flag("")
    elif prop.type == "INT":
        spec = schema.integer("", *_slider(owner, prop))
    else:
        low, high = _slider(owner, prop)
        # The limits are 32-bit floats, which would shut out a limit such as 0.001 unless they were rounded outwards.
        low, high = min(low, round(low, 5)), max(high, round(high, 5))
        spec = schema.number("", max(low, -schema.MAX_NUMBER), min(high, schema.MAX_NUMBER))

    if prop.is_enum_flag:
        return set(schema.check(schema.array("", spec, 0, 32), value, where))
    if getattr(prop, "is_array", False):
        size = len(getattr(owner, attribute))
        spec = schema.array("", spec, size, size)
    return schema.check(spec, value, where)


def same(stored: Any, wanted: Any) -> bool:
    """Whether two values are equal, apart from Blender's rounding to 32-bit floats."""
    if isinstance(stored, float):
        return math.isclose(stored, wanted, rel_tol=1e-6, abs_tol=1e-6)
    if isinstance(stored, tuple):
        return all(same(*pair) for pair in zip(stored, wanted, strict=True))
    return bool(stored == wanted)


def _slider(owner: Struct, prop: Struct) -> tuple[Any, Any]:
    """The range that Blender shows. Python can set more, such as a roughness of 5, or enough levels to freeze it."""
    if not isinstance(owner, bpy.types.NodeSocket) or owner.type == "RGBA":
        return prop.soft_min, prop.soft_max
    # Each socket has a range of its own, which Python can read only from a copy in a node group's interface.
    scratch = bpy.data.node_groups.new("~scratch", "ShaderNodeTree")
    try:
        copy = scratch.interface.new_socket("copy", socket_type=_SOCKET_TYPES[owner.type])
        copy.from_socket(owner.node, owner)
        limits = copy.min_value, copy.max_value
        bpy.data.node_groups.remove(scratch)
    except Exception:
        bpy.data.node_groups.remove(scratch)
        raise
    return limits
