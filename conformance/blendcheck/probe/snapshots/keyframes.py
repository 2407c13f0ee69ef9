"""Reads an F-curve's keyframes only if their bytes are new."""

from typing import Any

from blendcheck.probe.snapshots import memory, reader, reuse
from blendcheck.probe.snapshots.reader import special


@special("FCurve.keyframe_points")
def _keyframes(curve: Any) -> Any:
    """A keyframe holds only numbers, so the same bytes always read the same, whatever has happened in between."""
    points = curve.keyframe_points
    raw = memory.array_bytes(points)
    return reader.ordered(points) if raw is None else reuse.read_once("keyframes", raw, lambda: reader.ordered(points))
