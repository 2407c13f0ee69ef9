"""Tools for objects."""

from collections.abc import Sequence

from .. import dependents, find, geometry, overrides
from ..blender import bpy
from ..contract import Code, Json
from ..inspection import describe_object
from ..registry import Effect, Result, tool
from ..schema import choice, integer, new_name, vector
from ..transaction import Transaction
from .params import OBJECT, SCENE, other_object

PAGE = 200


@tool(
    "Create object",
    Effect.ADDS,
    params={
        "name": new_name("Name for the new object, unique in the file."),
        "type": choice(
            "A mesh primitive, an empty, an armature without bones, a camera or a point light.", geometry.OBJECT_TYPES
        ),
        "location": vector("World position [x, y, z] in metres, with Z up."),
    },
    refs=["objectName"],
    failures=[Code.OBJECT_EXISTS],
)
def object_create(tx: Transaction, name: str, type: str, location: Sequence[float] = (0, 0, 0)) -> Result:
    """Create one mesh primitive, empty, armature, camera or light in the current scene, as one undo step.

    Use it to start an asset. For a rig whose bones you already know, use armature_create_with_bones instead; to
    change an existing object, use object_update. `name` is used exactly, never suffixed with .001. A mesh `type` is
    2 metres across, centred on `location`, with UVs and no material. Selection and mode stay as they were. Returns
    refs.objectName for later calls.
    """
    obj = geometry.new_object(tx, name, type)
    obj.location = location
    return Result({"objectName": obj.name}, next_steps=["bone_add" if type == "ARMATURE" else "object_update"])


@tool(
    "List objects",
    Effect.READS,
    params={
        "type": choice("Only objects of this type.", ["MESH", "ARMATURE", "EMPTY", "CAMERA", "LIGHT", "CURVE"]),
        "sceneName": SCENE,
        "offset": integer("How many objects to skip.", 0, 10_000_000),
    },
    refs=["objectNames"],
    data="`objects` (objectName and type of each), `total`, and `nextOffset` while more remain",
    failures=[Code.SCENE_NOT_FOUND],
)
def object_list(tx: Transaction, type: str | None = None, scene_name: str | None = None, offset: int = 0) -> Result:
    """List the names and types of a scene's objects, hidden ones included, sorted by name.

    Use it first, to find the objectName that other tools take. For one object's bones, modifiers or materials use
    object_inspect instead; for materials, actions and collections use scene_inspect. `type` filters before paging.
    Returns up to 200 objects in refs.objectNames; when data.nextOffset is present, pass it as `offset` for the next
    page. Changes nothing and adds no undo step.
    """
    scene = find.scene(tx, scene_name)
    found = sorted((obj.name, obj.type) for obj in scene.objects if tx.alive(obj) and type in (None, obj.type))
    page = found[offset : offset + PAGE]
    data = {"objects": [{"objectName": name, "type": kind} for name, kind in page], "total": len(found)}
    if offset + PAGE < len(found):
        data["nextOffset"] = offset + PAGE
    return Result({"objectNames": [name for name, _ in page]}, data)


@tool(
    "Inspect object",
    Effect.READS,
    params={"objectName": OBJECT},
    refs=["objectName"],
    data="Transform, parent, collections, bones, materials with their nodes, modifiers, constraints and action",
    failures=[Code.OBJECT_NOT_FOUND],
)
def object_inspect(tx: Transaction, object_name: str) -> Result:
    """Read one object in detail: transform, parent, bones, materials and their nodes, modifiers, constraints and keys.

    Use it to verify a change, or to find the boneName, nodeName, modifierName or constraintName that another tool
    needs. To find objects use object_list instead. `objectName` must match exactly, including case, and may be a
    hidden or linked object in any scene. Values are for the current frame, rounded to 5 decimals, with at most 100
    keys per channel. Changes nothing and adds no undo step.
    """
    obj = find.any_object(tx, object_name)
    tx.evaluate()
    return Result({"objectName": obj.name}, describe_object(tx, obj))


@tool(
    "Update object",
    Effect.EDITS,
    params={
        "objectName": OBJECT,
        "newName": new_name("A new name, unique in the file."),
        "location": vector("Position [x, y, z] in metres, relative to the parent."),
        "rotation": vector("XYZ Euler angles in radians, relative to the parent."),
        "scale": vector("Factors [x, y, z]; 1 is the original size."),
        "parent": other_object("The object, or its bone, to follow. {} clears the parent.", required=[]),
    },
    refs=["objectName"],
    failures=[
        Code.OBJECT_NOT_FOUND,
        Code.BONE_NOT_FOUND,
        Code.OBJECT_EXISTS,
        Code.LINKED_DATA,
        (Code.INVALID_PARAMS, "malformed or animated value, or parent loop"),
    ],
    idempotent=True,
)
def object_update(
    tx: Transaction,
    object_name: str,
    new_name: str | None = None,
    location: Sequence[float] | None = None,
    rotation: Sequence[float] | None = None,
    scale: Sequence[float] | None = None,
    parent: Json | None = None,
) -> Result:
    """Move, rotate, scale, rename or reparent an existing object, as one undo step.

    Use it to place or correct an object; to animate one use action_set instead. Values are absolute and overwrite
    the old ones; omitted ones stay. With a new `parent`, `location` counts from that object or its bone's tail, so
    the object may jump. Returns the current name as refs.objectName.
    """
    obj = find.editable_object(tx, object_name)
    tx.apply_animation(obj)
    if new_name and new_name != obj.name:
        find.require_free(tx, bpy.data.objects, new_name, Code.OBJECT_EXISTS)
        tx.rename(bpy.data.objects, obj, new_name)
    if parent:
        geometry.set_parent(tx, obj, *find.target(tx, parent))
    elif parent is not None:
        geometry.set_parent(tx, obj, None)
    values = geometry.transform(obj, location, rotation, scale)
    curves = [curve for curve in overrides.curves_acting_on(obj) if tx.alive(curve.id_data)]
    for attribute, value in values.items():
        overrides.refuse_change(obj, attribute, value, curves)
        tx.set(obj, attribute, value)
    constraints = [item.name for item in obj.constraints if tx.alive(item) and item.enabled and item.influence]
    if values and constraints:
        tx.warn(f"The constraints {constraints} act on top of this transform. object_inspect shows the result.")
    return Result({"objectName": obj.name})


@tool(
    "Delete object",
    Effect.EDITS,
    params={"objectName": OBJECT},
    data="`deleted`: the object's name",
    failures=[Code.OBJECT_NOT_FOUND, Code.LINKED_DATA],
)
def object_delete(tx: Transaction, object_name: str) -> Result:
    """Delete one object from every scene, with its mesh or armature unless another object shares it. One undo step.

    Use it to remove a whole object; for a bone, modifier, constraint, material or action use item_delete instead.
    Children of `objectName` stay, unparented, with their local transforms, and constraints that aimed at it lose
    their target. Its materials and actions remain, and are saved with the file. The name is free at once, even
    within a batch. Returns no refs.
    """
    obj = find.editable_object(tx, object_name)
    tx.bones.flush()
    if obj.parent:  # The object exists until the commit, and later steps of a batch must not find a parent loop in it.
        geometry.set_parent(tx, obj, None)
    if obj.type == "ARMATURE":
        for child in obj.children:
            if child.parent_bone:  # Blender would clear the parent, but leave the name of the bone.
                tx.warn(f"{child.name!r} followed a bone of {obj.name!r}, and now has no parent.")
                geometry.set_parent(tx, child, None)
    dependents.release(tx, obj)
    tx.delete(obj)
    if obj.data and not obj.data.library:
        tx.lost_users[obj.data] += 1
        if not tx.users(obj.data):
            dependents.release(tx, obj.data)
            tx.delete(obj.data)
    return Result(data={"deleted": object_name}, next_steps=["object_list"], label=f"Delete object: {object_name}")
