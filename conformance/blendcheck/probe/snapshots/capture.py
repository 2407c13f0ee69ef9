"""Takes a snapshot. Runs inside Blender."""

import gc
from typing import Any

import bpy

from blendcheck.probe.snapshots import keyframes, media, meshes, nodes, particles, reader, refs, rigs, scenes, shapes  # noqa: F401 - they register
from blendcheck.probe.snapshots.values import Layout, Record, Ref, Snapshot

__all__ = ["Snapshot", "take"]

_CONTEXT = Layout("Context", "Context", (".mode", ".scene", ".view_layer", ".active_object", ".selected_objects"))
_SETTINGS = Layout("BlendData", "BlendData", ("use_autopack", "colorspace"))

_last: dict[str, dict[Ref, Record]] = {}  # the data of the last snapshot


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
        keyframes.finish_snapshot()
        if collecting:
            gc.enable()


def _take() -> Snapshot:
    objects = bpy.data.objects[:]
    meshes.unweighted.update({item.data for item in objects} - {item.data for item in objects if item.vertex_groups})
    bundled = {library for library in bpy.data.libraries if refs.holds_bundled_brushes(library.filepath)}
    colorspace = getattr(bpy.data, "colorspace", None)
    settings = (_SETTINGS, bpy.data.use_autopack, colorspace and reader.record(colorspace))
    snapshot = Snapshot({}, settings, _context(), {}, {}, bpy.data.filepath)
    for kind in refs.kinds():
        blocks = snapshot.data[kind] = {}
        earlier = _last.get(kind, {})
        for block in getattr(bpy.data, kind):
            if bundled and (block in bundled or block.library in bundled):
                continue
            ref: Any = refs.datablock(block)
            record, twin = reader.record(block), earlier.get(ref)
            blocks[ref] = twin if twin == record else record  # Shared, it takes no memory, and no time in a diff.
            snapshot.users[ref], snapshot.uids[ref] = block.users, block.session_uid
    _last.update(snapshot.data)
    return snapshot


def _context() -> Record:
    context = bpy.context
    layer = context.view_layer
    active, selected = refs.datablock(layer.objects.active), scenes.members(layer.objects.selected)
    return (_CONTEXT, context.mode, refs.datablock(context.scene), refs.name(layer), active, selected)
