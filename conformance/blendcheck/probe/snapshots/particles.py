"""Reads particle systems, without what Blender simulates or fills in."""

from typing import Any

from blendcheck.probe.snapshots import reader
from blendcheck.probe.snapshots.reader import special
from blendcheck.probe.snapshots.values import fields


@special("ParticleSystem.particles")
def _particles(system: Any) -> Any:
    """Only combed hair is stored. Other particles are simulated."""
    return [reader.ordered(hair.hair_keys) for hair in system.particles] if system.is_edited else None


@special("ParticleSystem.point_cache")
def _particle_cache(system: Any) -> Any:
    """Blender fits an emitter's frame range to the scene whenever it runs the simulation."""
    cache = reader.record(system.point_cache)
    if system.settings.type == "HAIR":
        return cache
    return (cache[0], *(fields(cache) | {".frame_start": None, ".frame_end": None}).values())


@special("ParticleSettings.trail_count")
def _trail_count(settings: Any) -> int:
    """New settings hold 0, which Blender makes 1 when it next reads them in."""
    return int(settings.trail_count or 1)
