"""Tools for armatures, bones and sockets."""

import math
from array import array as packed
from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter

from .. import dependents, find, geometry
from ..blender import Struct
from ..contract import Code, Json, ToolError, invalid
from ..registry import Effect, Result, tool
from ..renaming import rename_bone
from ..schema import array, new_name, record, text, vector
from ..transaction import Transaction, spare_name

MIN_LENGTH = 0.0001
MAX_BONES = 2000

RIG = text("The armature object, from object_create or object_list.")
BONE = text("An existing bone of that armature, from bone_add or object_inspect.")
HEAD = vector("Where the bone starts: [x, y, z] in metres, in the armature's own space.")
TAIL = vector("Where the bone ends, in the same space. Must differ from head.")
NOT_A_RIG = (Code.WRONG_TYPE, "not an armature")


@tool(
    "Add bone",
    Effect.ADDS,
    params={
        "objectName": RIG,
        "boneName": new_name("Name for the new bone, unique in the armature."),
        "head": HEAD,
        "tail": TAIL,
        "parent": text("An existing bone for the new one to follow. Omit it for a root bone."),
    },
    refs=["boneName", "objectName"],
    failures=[Code.OBJECT_NOT_FOUND, NOT_A_RIG, Code.BONE_EXISTS, Code.BONE_PARENT_NOT_FOUND, Code.LINKED_DATA],
)
def bone_add(
    tx: Transaction,
    object_name: str,
    bone_name: str,
    head: Sequence[float],
    tail: Sequence[float],
    parent: str | None = None,
) -> Result:
    """Add one bone to an existing armature, as one undo step.

    Use it to extend a rig; for a whole new rig use armature_create_with_bones instead. `head` and `tail` are in
    armature space even with a `parent`, which must already exist. Works on hidden rigs and keeps the current mode.
    Returns refs.boneName and refs.objectName for socket_add.
    """
    rig = find.editable_rig(tx, object_name)
    _require_free(tx, rig, bone_name)
    if parent is not None:
        find.require_bone(tx, rig, parent, Code.BONE_PARENT_NOT_FOUND)
    _require_length(bone_name, head, tail)
    dependents.warn_if_shared(tx, rig, "get the bone")
    tx.bones.add(rig.data, bone_name, head, tail, parent)
    return Result({"boneName": bone_name, "objectName": rig.name}, next_steps=["socket_add", "mesh_skin"])


@tool(
    "Update bone",
    Effect.EDITS,
    params={
        "objectName": RIG,
        "boneName": BONE,
        "head": HEAD,
        "tail": TAIL,
        "parent": {**text('The bone to follow from now on, or "" to become a root bone.'), "minLength": 0},
    },
    refs=["boneName", "objectName"],
    failures=[Code.OBJECT_NOT_FOUND, NOT_A_RIG, Code.BONE_NOT_FOUND, Code.BONE_PARENT_NOT_FOUND, Code.LINKED_DATA],
    idempotent=True,
)
def bone_update(
    tx: Transaction,
    object_name: str,
    bone_name: str,
    head: Sequence[float] | None = None,
    tail: Sequence[float] | None = None,
    parent: str | None = None,
) -> Result:
    """Move or reparent an existing bone in the rest pose, as one undo step.

    Use it to correct a skeleton; to pose or animate use action_set instead. Omitted values stay. A new `head` or
    `parent` disconnects the bone from its parent, while connected children follow a new `tail`. Skin weights are
    not recomputed. Returns refs.boneName.
    """
    rig = find.editable_rig(tx, object_name)
    bone = find.pose_bone(tx, rig, bone_name).bone
    edit: Json = {"use_connect": False} if head or parent is not None else {}
    if parent:
        find.require_bone(tx, rig, parent, Code.BONE_PARENT_NOT_FOUND)
        if bone in (rig.data.bones[parent], *rig.data.bones[parent].parent_recursive):
            raise invalid(f"{bone_name!r} cannot be parented to itself or to one of its descendants.")
    _require_length(bone_name, head or bone.head_local, tail or bone.tail_local)
    if tail:
        for child in bone.children:
            if child.use_connect:
                _require_length(child.name, tail, child.tail_local)
    edit |= {key: value for key, value in (("head", head), ("tail", tail), ("parent", parent)) if value is not None}
    if edit:
        dependents.warn_if_shared(tx, rig, "change")
        tx.bones.update(rig.data, bone_name, edit)
    return Result({"boneName": bone_name, "objectName": rig.name})


@tool(
    "Add socket",
    Effect.ADDS,
    params={
        "objectName": RIG,
        "boneName": BONE,
        "socketName": new_name("Name for the new empty, unique among objects."),
    },
    refs=["objectName", "boneName"],
    failures=[Code.OBJECT_NOT_FOUND, NOT_A_RIG, Code.BONE_NOT_FOUND, (Code.OBJECT_EXISTS, "socketName taken")],
)
def socket_add(tx: Transaction, object_name: str, bone_name: str, socket_name: str) -> Result:
    """Add a socket, an empty that follows a bone, as an attachment point for props. One undo step.

    Use it after bone_add; to attach an existing object directly, use object_update instead. The empty is named
    exactly `socketName` and sits at the tail of `boneName`; the armature `objectName` is unchanged. Returns the
    socket, not the armature, as refs.objectName.
    """
    rig = find.typed_object(tx, object_name, "ARMATURE")
    find.require_bone(tx, rig, bone_name)
    socket = geometry.new_object(tx, socket_name, "EMPTY")
    geometry.set_parent(tx, socket, rig, bone_name)
    return Result({"objectName": socket.name, "boneName": bone_name}, next_steps=["object_update"])


@tool(
    "Create armature",
    Effect.ADDS,
    params={
        "name": new_name("Name for the new armature object, unique in the file."),
        "bones": array(
            "The whole skeleton, in any order.",
            record(
                "One bone.",
                {
                    "name": new_name("Name of the bone, unique in this list."),
                    "head": HEAD,
                    "tail": TAIL,
                    "parent": text("Name of another bone in this list. Omit it for a root bone."),
                },
                required=["name", "head", "tail"],
            ),
            1,
            MAX_BONES,
        ),
    },
    refs=["objectName"],
    data="`boneCount`",
    failures=[
        Code.OBJECT_EXISTS,
        (Code.BONE_PARENT_NOT_FOUND, "a parent is not in bones"),
        (Code.INVALID_PARAMS, "malformed, duplicate, zero-length or cyclic bones"),
    ],
)
def armature_create_with_bones(tx: Transaction, name: str, bones: list[Json]) -> Result:
    """Create an armature with its whole skeleton at the world origin, as one all-or-nothing undo step.

    Use it instead of object_create plus repeated bone_add when you know the bones; to extend an existing rig, use
    bone_add. `bones` may come in any order, children before parents. `name` is used exactly, never suffixed with
    .001. Selection and mode stay as they were. Returns refs.objectName for mesh_skin or socket_add.
    """
    parents: dict[str, list[str]] = {}
    for bone in bones:
        if bone["name"] in parents:
            raise invalid(f"Two bones are named {bone['name']!r}.")
        _require_length(bone["name"], bone["head"], bone["tail"])
        parents[bone["name"]] = [bone["parent"]] if "parent" in bone else []
    for bone in bones:
        if "parent" in bone and bone["parent"] not in parents:
            raise ToolError(
                Code.BONE_PARENT_NOT_FOUND, f"{bone['parent']!r}, the parent of {bone['name']!r}, is not in bones."
            )
    try:
        TopologicalSorter(parents).prepare()
    except CycleError as error:
        raise invalid(f"These bones are each other's parents: {error.args[1]}.") from None

    rig = geometry.new_object(tx, name, "ARMATURE")
    for bone in bones:
        tx.bones.add(rig.data, bone["name"], bone["head"], bone["tail"], bone.get("parent"))
    return Result({"objectName": rig.name}, {"boneCount": len(bones)}, ["mesh_skin", "socket_add"])


@tool(
    "Rename bone",
    Effect.EDITS,
    params={"objectName": RIG, "boneName": BONE, "newName": new_name("The bone's new name, unique in the armature.")},
    refs=["boneName", "objectName"],
    data="`updated`: how many references of each kind now use the new name",
    failures=[
        Code.OBJECT_NOT_FOUND,
        NOT_A_RIG,
        Code.BONE_NOT_FOUND,
        Code.BONE_EXISTS,
        (Code.IN_USE, "vertex group conflict"),
        Code.LINKED_DATA,
    ],
    needs=(4, 5),
)
def bone_rename_with_refs(tx: Transaction, object_name: str, bone_name: str, new_name: str) -> Result:
    """Rename a bone and every vertex group, constraint, driver and action that refers to it, as one undo step.

    Use it for any bone rename; to move a bone use bone_update instead. `newName` must also be free among the skinned
    meshes' vertex groups. Unassigned actions follow too. Another rig's `boneName` is left alone, and ambiguous
    references are listed in warnings. Returns refs.boneName.
    """
    rig = find.editable_rig(tx, object_name)
    find.require_bone(tx, rig, bone_name)
    _require_free(tx, rig, new_name)
    dependents.warn_if_shared(tx, rig, "get the new name")
    updated = rename_bone(tx, rig, bone_name, new_name)
    return Result({"boneName": new_name, "objectName": rig.name}, {"updated": updated})


def _require_free(tx: Transaction, rig: Struct, name: str) -> None:
    if tx.bones.exists(rig.data, name):
        raise ToolError(Code.BONE_EXISTS, f"{rig.name!r} already has a bone {name!r}.")
    deleted = tx.bones.deleted.get(rig.data, {})
    if name in deleted:
        # An earlier step of this batch deleted a bone of that name. It exists until the commit, so it is renamed.
        spare = spare_name()
        rename_bone(tx, rig, name, spare, with_refs=False)
        deleted[spare] = deleted.pop(name)


def _require_length(name: str, head: Sequence[float], tail: Sequence[float]) -> None:
    """Blender would stretch or drop a bone that has no length once rounded to 32-bit floats."""
    if math.dist(packed("f", head), packed("f", tail)) < MIN_LENGTH:
        raise invalid(f"The head and tail of {name!r} must be at least {MIN_LENGTH} apart.")
