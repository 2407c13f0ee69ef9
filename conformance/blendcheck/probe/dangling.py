"""Finds the references that Blender keeps as text or as a number, and that lead nowhere."""

import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy

from blendcheck.model.requests.inventory import Dangling
from blendcheck.probe.snapshots import refs

Missing = tuple[str, str]  # the kind of reference, and what it wants


def held_by(block: Any) -> Iterator[Dangling]:
    missing = [*_in_animation(block), *_in_animation(getattr(block, "node_tree", None)), *_files(block)]
    if isinstance(block, bpy.types.Object):
        missing += [*_vertex_groups(block), *_bones(block), *_material_slots(block)]
    for kind, wanted in dict.fromkeys(missing):
        yield {"kind": kind, "holder": str(refs.datablock(block)), "uid": block.session_uid, "wanted": wanted}


def _resolves(owner: Any, path: str) -> bool:
    try:
        owner.path_resolve(path)
    except ValueError:
        return False
    return True


def _in_animation(owner: Any) -> Iterator[Missing]:
    if not (data := getattr(owner, "animation_data", None)):
        return
    for curve in data.drivers:
        if not _resolves(owner, curve.data_path):
            yield "driver", curve.data_path
        for variable in curve.driver.variables:
            for target in variable.targets:
                if variable.type != "SINGLE_PROP":
                    yield from _bone(target.id, target.bone_target)
                elif target.id and not _resolves(target.id, target.data_path):
                    yield "driver variable", target.data_path
    for user in (data, *(strip for track in data.nla_tracks for strip in track.strips)):
        layers = user.action.layers if user.action else ()
        bags = [bag for layer in layers for strip in layer.strips for bag in strip.channelbags if bag.fcurves]
        if bags and not user.action_slot:
            yield "action slot", user.action.name
        for curve in (curve for bag in bags if bag.slot == user.action_slot for curve in bag.fcurves):
            if not _resolves(owner, curve.data_path):
                yield "F-curve", curve.data_path


@functools.cache
def _group_properties(rna: Any) -> list[str]:
    texts = (item.identifier for item in rna.properties if item.type == "STRING")
    return [name for name in texts if "vertex_group" in name]


def _vertex_groups(obj: Any) -> Iterator[Missing]:
    keys = getattr(obj.data, "shape_keys", None)
    for user in (*obj.modifiers, *obj.particle_systems, *(keys.key_blocks if keys else ())):
        for name in (getattr(user, key) for key in _group_properties(user.bl_rna)):
            if name and name not in obj.vertex_groups:
                yield "vertex group", name


def _bone(rig: Any, name: str) -> Iterator[Missing]:
    if name and getattr(rig, "type", None) == "ARMATURE":
        bones = rig.data.edit_bones if rig.data.is_editmode else rig.data.bones
        if name not in bones:
            yield "bone", name


def _bones(obj: Any) -> Iterator[Missing]:
    if obj.parent_type == "BONE":
        yield from _bone(obj.parent, obj.parent_bone)
    for owner in (obj, *(obj.pose.bones if obj.pose else ())):
        for constraint in owner.constraints:
            for prefix in ("", "pole_"):
                if name := getattr(constraint, f"{prefix}subtarget", ""):
                    yield from _bone(getattr(constraint, f"{prefix}target"), name)


def _material_slots(obj: Any) -> Iterator[Missing]:
    if obj.type == "MESH" and obj.mode != "EDIT" and (attribute := obj.data.attributes.get("material_index")):
        indices = [0] * len(attribute.data)
        attribute.data.foreach_get("value", indices)
        if (highest := max(indices, default=0)) >= max(len(obj.material_slots), 1):
            yield "material slot", str(highest)


def _files(block: Any) -> Iterator[Missing]:
    path = getattr(block, "filepath", "")
    is_read = path and path != "<builtin>" and getattr(block, "source", "FILE") in ("FILE", "MOVIE")
    is_outside = is_read and not (getattr(block, "packed_file", None) or isinstance(block, bpy.types.Text))
    if is_outside and not Path(bpy.path.abspath(path, library=block.library)).exists():
        yield "file", path
