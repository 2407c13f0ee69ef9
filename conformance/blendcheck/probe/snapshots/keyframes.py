"""Reads an F-curve's keyframes only if their bytes are new."""

import zlib
from typing import Any

from blendcheck.probe.snapshots import memory, reader
from blendcheck.probe.snapshots.reader import special

# The bytes and the keyframes of each curve in the last snapshot and in the present one, by a checksum of the bytes.
_last: dict[int, tuple[bytes, Any]] = {}
_present: dict[int, tuple[bytes, Any]] = {}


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
    checksum = zlib.crc32(raw)
    known = _last.get(checksum)
    if known is None or known[0] != raw:
        known = raw, reader.ordered(points)
    _present[checksum] = known
    return known[1]
