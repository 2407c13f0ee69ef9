"""Reads an F-curve's keyframes only if their bytes are new."""

import hashlib
from typing import Any

from blendcheck.probe.snapshots import memory, reader
from blendcheck.probe.snapshots.reader import special

# What the last snapshot and the present one have read, by the digest of its bytes.
_last: dict[bytes, Any] = {}
_present: dict[bytes, Any] = {}


def finish_snapshot() -> None:
    global _last, _present
    _last, _present = _present, {}


@special("FCurve.keyframe_points")
def _keyframes(curve: Any) -> Any:
    """A keyframe holds only numbers, so the same bytes always read the same, whatever has happened in between."""
    points = curve.keyframe_points
    raw = memory.array_bytes(points)
    if raw is None:
        return reader.ordered(points)
    digest = hashlib.sha256(raw).digest()
    found = _present[digest] = _last.get(digest) or reader.ordered(points)
    return found
