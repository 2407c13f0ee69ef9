"""Takes a snapshot. Runs inside Blender."""

import gc
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import bpy

from blendcheck.probe.snapshots import (  # noqa: F401 - most are imported because they register
    keyframes,
    media,
    meshes,
    nodes,
    particles,
    reader,
    refs,
    reuse,
    rigs,
    scenes,
    shapes,
)
from blendcheck.probe.snapshots.values import Layout, Record, Ref, Snapshot

__all__ = ["Snapshot", "census", "share_with", "take"]

_CONTEXT = Layout("Context", "Context", (".mode", ".scene", ".view_layer", ".active_object", ".selected_objects"))
_SETTINGS = Layout("BlendData", "BlendData", ("use_autopack", "colorspace"))

_last: dict[str, dict[Ref, Record]] = defaultdict(dict)  # the data of the last snapshot


def take() -> Snapshot:
    """All of `bpy.data`, with mode and selection. It changes nothing, and stays valid whatever Blender does next."""
    collecting = gc.isenabled()
    gc.disable()  # nothing here makes cycles, and the collector would walk the growing snapshot again and again
    try:
        with reader.hushed():
            return _take()
    finally:
        meshes.unweighted.clear()
        shapes.edited.cache_clear()
        reuse.finish_snapshot()
        if collecting:
            gc.enable()


def census() -> tuple[dict[Ref, int], dict[Ref, int]]:
    """The number of users of each datablock, and its `session_uid`."""
    blocks = list(_blocks())
    return {ref: block.users for _, ref, block in blocks}, {ref: block.session_uid for _, ref, block in blocks}


def share_with(snapshot: Snapshot) -> None:
    """The next snapshot reuses those records of this one that are still right."""
    _last.update(snapshot.data)


def _take() -> Snapshot:
    objects = bpy.data.objects[:]
    meshes.unweighted.update({item.data for item in objects} - {item.data for item in objects if item.vertex_groups})
    colorspace = getattr(bpy.data, "colorspace", None)
    settings = (_SETTINGS, bpy.data.use_autopack, colorspace and reader.record(colorspace))
    snapshot = Snapshot({kind: {} for kind in refs.kinds()}, settings, _context(), {}, {}, bpy.data.filepath)
    for kind, ref, block in _blocks():
        record, twin = reader.record(block), _last[kind].get(ref)
        snapshot.data[kind][ref] = twin if twin == record else record  # Shared, it costs no memory, nor time in a diff.
        snapshot.users[ref], snapshot.uids[ref] = block.users, block.session_uid
    share_with(snapshot)
    return snapshot


def _blocks() -> Iterator[tuple[str, Any, Any]]:
    """Each datablock, after its kind and its ref."""
    bundled = {library for library in bpy.data.libraries if refs.holds_bundled_brushes(library.filepath)}
    for kind in refs.kinds():
        for block in getattr(bpy.data, kind):
            if not (bundled and (block in bundled or block.library in bundled)):
                yield kind, refs.datablock(block), block


def _context() -> Record:
    context = bpy.context
    layer = context.view_layer
    active, selected = refs.datablock(layer.objects.active), scenes.members(layer.objects.selected)
    return (_CONTEXT, context.mode, refs.datablock(context.scene), refs.name(layer), active, selected)
