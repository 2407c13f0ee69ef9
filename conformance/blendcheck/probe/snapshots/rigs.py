"""Reads bones and poses, the same way whether or not the armature is being edited."""

from functools import cache
from typing import Any

import bpy

from blendcheck.probe.snapshots import reader, refs
from blendcheck.probe.snapshots.reader import Plan, special
from blendcheck.probe.snapshots.values import Drifting, Layout, Record, Roll, Sparse

_REST, _EDIT = ({prop.identifier for prop in cls.bl_rna.properties} for cls in (bpy.types.Bone, bpy.types.EditBone))
_FLAGS = ("select", "select_head", "select_tail", "lock")
_PLACED = ("head", "tail", "roll", "parent", "use_connect", "head_radius", "hide", "collections")
_SHARED = (_REST & _EDIT) - {*_FLAGS, *_PLACED, "matrix", "length"}
_HIDES_APART = "hide" not in bpy.types.PoseBone.bl_rna.properties  # before Blender 5, `Bone.hide` is for pose mode

_plans: dict[type, Plan] = {}


@cache
def _layout(labels: tuple[str, ...]) -> Layout:
    return Layout("Bone", "Bone", (*labels, *(f".{name}" for name in _PLACED), ".flags"), frozenset({".flags"}))


@special("Armature.bones")
def _bones(armature: Any) -> dict[str, Record] | None:
    editing = armature.is_editmode
    bones = (armature.edit_bones if editing else armature.bones)[:]
    if not bones:
        return None
    cls = type(bones[0])
    plan = _plans[cls] = _plans.get(cls) or Plan(bones[0], only=_SHARED)
    layout = _layout(plan.layout.labels)
    flags = [flag for flag in _FLAGS if flag in (_EDIT if editing else _REST)]
    found = {}
    for bone in bones:
        name, parent, hide = refs.name(bone), bone.parent, bone.hide
        head, tail, matrix = (
            (bone.head, bone.tail, bone.matrix) if editing else (bone.head_local, bone.tail_local, bone.matrix_local)
        )
        connected = bone.use_connect and parent is not None
        marks = {flag for flag in flags if getattr(bone, flag)}
        if editing and _HIDES_APART:
            marks |= {"hide"} if hide else set()
            hide = getattr(armature.bones.get(name), "hide", False)
        found[name] = (
            layout,
            *plan.read(bone)[1:],
            Drifting(head[:]),
            Drifting(tail[:]),
            Roll(bpy.types.Bone.AxisRollFromMatrix(matrix.to_3x3())[1], matrix.col[2][:3]),
            refs.part(parent),
            connected,
            0.1 if connected else bone.head_radius,  # leaving edit mode copies the parent's over it
            hide,
            set(map(refs.name, bone.collections)),
            marks,
        )
    return found


@special("Armature.active_bone", label=".bones.active", context=True)
def _active_bone(armature: Any) -> Any:
    return refs.part((armature.edit_bones if armature.is_editmode else armature.bones).active)


@special("Armature.active_collection", label=".collections.active", context=True)
def _active_collection(armature: Any) -> Any:
    return refs.part(armature.collections.active)


@special("Pose.bones")
def _pose_bones(pose: Any) -> Sparse:
    """A pose gains and loses bones only when Blender next evaluates it, so an untouched bone counts as absent."""
    armature = pose.id_data.data
    names = set(map(refs.name, armature.edit_bones if armature.is_editmode else armature.bones))
    return Sparse({name: reader.record(bone) for bone in pose.bones if (name := refs.name(bone)) in names})
