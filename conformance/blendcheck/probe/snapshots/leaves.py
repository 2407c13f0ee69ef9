"""Compares single values, and turns them into JSON."""

import hashlib
import math
from typing import Any

import numpy as np

from blendcheck.model.text import count
from blendcheck.probe.snapshots import arrays
from blendcheck.probe.snapshots.values import (
    Attribute,
    Bulk,
    Drifting,
    Exact,
    Namesake,
    Ref,
    Roll,
    Setting,
    Table,
    is_record,
)

_BONE_TOLERANCE = 5e-5  # drift adds up along a chain of bones
_ROLL_TOLERANCE = 1e-3


def same(before: Any, after: Any) -> bool:
    """Whether two values differ by no more than float drift."""
    if before == after:
        return True
    if type(before) is not type(after):
        return False
    if type(before) is float:
        return math.isclose(before, after, rel_tol=arrays.TOLERANCE) or (math.isnan(before) and math.isnan(after))
    if type(before) is tuple:
        return _near(before, after, arrays.TOLERANCE)
    if type(before) is Drifting:
        return _near(before.value, after.value, _BONE_TOLERANCE)
    if type(before) is Roll:
        turn = math.remainder(before.angle - after.angle, math.tau) if math.isfinite(before.angle + after.angle) else 0
        return abs(turn) < _ROLL_TOLERANCE or _near(before.axis, after.axis, _ROLL_TOLERANCE)
    if type(before) is Setting:
        return same(before.value, after.value)
    return type(before) is Exact and repr(before) == repr(after)  # NaN is not equal to itself


def _near(before: tuple[Any, ...], after: tuple[Any, ...], tolerance: float) -> bool:
    if len(before) != len(after) or not all(type(number) is float for number in (*before, *after)):
        return False
    slack = tolerance * max([1.0, *(abs(number) for number in before if math.isfinite(number))])
    return all(abs(old - new) <= slack or same(old, new) for old, new in zip(before, after, strict=True))


def plain(value: Any) -> Any:
    """A value as JSON."""
    match value:
        case float():
            return float(str(np.float32(value))) if abs(value) < 3.5e38 else {"summary": repr(value)}
        case Ref():
            return {"ref": str(value)}
        case Exact(value=float() as number) if math.isfinite(number):
            return number
        case Exact() | Setting() | Drifting():
            return plain(value.value)
        case Roll():
            return round(value.angle, 4) + 0.0 if math.isfinite(value.angle) else plain(value.angle)
        case Namesake():
            return value.name
        case Bulk():
            return {"summary": arrays.summary(value), **arrays.moments(value)}
        case Attribute(values=Bulk() as values):
            return {
                "summary": f"{value.data_type} on {value.domain}, {arrays.summary(values)}",
                **arrays.moments(values),
            }
        case Attribute():
            return {"summary": f"{value.data_type} on {value.domain}, {count(len(value.values), 'value')}"}
        case Table():
            return {"summary": count(value.length, "item")}
        case bytes() if len(value) <= 64:
            return {"summary": repr(value)}
        case bytes():
            return {"summary": f"{count(len(value), 'byte')}, SHA-256 {hashlib.sha256(value).hexdigest()[:12]}"}
        case set():
            return sorted(value)
        case dict():
            return {"summary": count(len(value), "item")}
        case tuple() | list():
            return {"summary": value[0].name} if is_record(value) else [plain(item) for item in value]
    return value
