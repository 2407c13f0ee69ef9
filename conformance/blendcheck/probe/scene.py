"""Puts Blender in a start state, and keeps and compares the states that calls lead to."""

import itertools
import re
from typing import Any

import bpy

from blendcheck.model.change import Change
from blendcheck.model.errors import CannotRun
from blendcheck.model.requests import answers
from blendcheck.model.requests import scene as requests
from blendcheck.probe import bookkeeping, entities, faults, history, starts
from blendcheck.probe.snapshots import capture, compare, refs

# For each start mode: the type of the active object, and Blender's name for the mode.
MODES = {"edit": ("MESH", "EDIT"), "edit-armature": ("ARMATURE", "EDIT"), "pose": ("ARMATURE", "POSE")}

_states: dict[int, Any] = {}
_numbers = itertools.count()


@answers(requests.Load)
def load(path: str) -> None:
    """Open a file and start its undo history."""
    try:
        with faults.watching():
            bpy.ops.wm.open_mainfile(filepath=path, load_ui=False, use_scripts=False)
    except RuntimeError as error:
        raise CannotRun(str(error).strip()) from error
    with bpy.context.temp_override(window=bpy.context.window_manager.windows[0]):  # A load clears a real window's.
        faults.learn_idle()
        history.push("Original")
    starts.loaded(path)


@answers(requests.Enter)
def enter(mode: str, names: list[str], stay_out: bool) -> bool:
    """Do what a user does to get into `mode`, on one of `names` if possible. False if no object allows it.

    With `stay_out`, only select that object: the same start, but in object mode.
    """
    layer = bpy.context.view_layer
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
        history.push("Object mode")
        starts.went_on("object")
    if mode == "object":
        return True
    wanted, blender_mode = MODES[mode]
    able = [
        obj
        for obj in layer.objects
        if obj.type == wanted and obj.visible_get() and not (obj.library or obj.data.library or obj.override_library)
    ]
    if not able:
        return False
    target = min(able, key=lambda obj: (names.index(obj.name) if obj.name in names else len(names), obj.name))
    for obj in layer.objects:
        obj.select_set(obj == target)
    layer.objects.active = target
    history.push("Select")
    if not stay_out:
        bpy.ops.object.mode_set(mode=blender_mode)
        history.push("Toggle mode")
    starts.went_on(target.name_full, None if stay_out else blender_mode)
    return True


@answers(requests.Look)
def look(since: int | None, forget: list[int], at_start: bool) -> requests.Seen:
    """Keep the present state under a new number, and say how it differs from state `since`."""
    for number in forget:
        _states.pop(number, None)
    number = next(_numbers)
    bpy.context.view_layer.update()  # as the event loop would: drivers follow their sources
    _states[number] = starts.snapshot() if at_start else capture.take()
    changes = [] if since is None else difference(since, number)
    return {
        "number": number,
        "changes": changes,
        "entities": entities.index() if since is None or changes else None,
        "history": history.read(),
        "mode": bpy.context.mode,
        "replaced": history.replaced,
    }


@answers(requests.Difference)
def difference(before: int, after: int) -> list[Change]:
    return bookkeeping.without(compare.diff(_states[before], _states[after]))


@answers(requests.Animated)
def animated() -> list[tuple[str, str]]:
    """For each keyed property, the start and the end of its path in a diff."""
    found = set()
    for block in (block for kind in refs.kinds() for block in getattr(bpy.data, kind)):
        for data in (getattr(owner, "animation_data", None) for owner in (block, getattr(block, "node_tree", None))):
            actions = (
                [data.action, *(strip.action for track in data.nla_tracks for strip in track.strips)] if data else []
            )
            strips = (strip for action in filter(None, actions) for layer in action.layers for strip in layer.strips)
            for curve in (curve for strip in strips for bag in strip.channelbags for curve in bag.fcurves):
                found.add((str(refs.datablock(block)), re.split(r'\.(?=\w+$)|(?=\["[^"]*"\]$)', curve.data_path)[-1]))
    return list(found)


@answers(requests.Dangling)
def dangling() -> list[str]:
    """The pointers to datablocks that have been freed, among those that undo is known to leave behind."""
    blocks = [block for kind in refs.kinds() for block in getattr(bpy.data, kind)]
    pointers = [("the view layer's objects", obj) for obj in bpy.context.view_layer.objects]
    pointers += ((f"{refs.datablock(obj)}.data", obj.data) for obj in bpy.data.objects)
    animated = (block for block in blocks if getattr(block, "animation_data", None))
    pointers += ((f"{refs.datablock(block)}.animation_data.action", block.animation_data.action) for block in animated)
    alive = {block.as_pointer() for block in blocks}
    return [path for path, target in pointers if target is not None and target.as_pointer() not in alive]
