"""The tool that deletes everything other than objects."""

from collections.abc import Callable, Iterator

from .. import dependents, find, sockets
from ..blender import Struct, bpy
from ..contract import Code, Json, ToolError, invalid
from ..registry import Effect, Result, tool
from ..schema import choice, text
from ..transaction import Transaction


def _bone(tx: Transaction, names: Json) -> None:
    rig, name = find.editable_object(tx, names["objectName"]), names["boneName"]
    pose_bone = find.pose_bone(tx, rig, name)
    find.editable(rig.data)
    dependents.warn_if_shared(tx, rig, "lose the bone")
    dependents.warn_if_animated(tx, pose_bone)
    dependents.release(tx, pose_bone)
    tx.bones.delete(rig.data, name)
    users = [child.name for child in pose_bone.bone.children if tx.bones.exists(rig.data, child.name)]
    for obj in filter(tx.alive, bpy.data.objects):
        if any(bone == name and tx.alive(target) and target.data == rig.data for target, bone in _aims(tx, obj)):
            users.append(obj.name)
        if name in obj.vertex_groups and obj.find_armature() == rig:
            tx.warn(f"{obj.name!r} has weights for {name!r}, which no longer deform it.")
    if users:
        raise ToolError(Code.IN_USE, f"These are children of {name!r} or are aimed at it: {users}.")


def _aims(tx: Transaction, obj: Struct) -> Iterator[tuple[Struct, str]]:
    """Each object and bone name that the object's parent, modifiers and constraints point at."""
    yield obj.parent, obj.parent_bone
    for modifier in filter(tx.alive, obj.modifiers):
        yield getattr(modifier, "object", None), getattr(modifier, "subtarget", "")
    bones = [bone for bone in obj.pose.bones if not tx.bones.takes_along(bone)] if obj.pose else []
    for owner in [obj, *bones]:
        for constraint in filter(tx.alive, owner.constraints):
            yield getattr(constraint, "target", None), getattr(constraint, "subtarget", "")
            yield getattr(constraint, "pole_target", None), getattr(constraint, "pole_subtarget", "")


def _delete_part(tx: Transaction, part: Struct, items: Struct) -> None:
    dependents.warn_if_animated(tx, part)
    dependents.release(tx, part)
    tx.delete(part, items)


def _modifier(tx: Transaction, names: Json) -> None:
    stack = find.editable_object(tx, names["objectName"]).modifiers
    modifier = find.named(tx, stack, names["modifierName"], Code.MODIFIER_NOT_FOUND)
    tx.set(modifier, "show_viewport", False)  # It exists until the commit, and must not affect later steps.
    _delete_part(tx, modifier, stack)


def _constraint(tx: Transaction, names: Json) -> None:
    stack = find.owner(tx, find.editable_object(tx, names["objectName"]), names.get("boneName")).constraints
    constraint = find.named(tx, stack, names["constraintName"], Code.CONSTRAINT_NOT_FOUND)
    tx.set(constraint, "mute", True)  # It exists until the commit, and must not affect later steps.
    _delete_part(tx, constraint, stack)


def _material(tx: Transaction, names: Json) -> None:
    material = find.editable(find.material(tx, names["materialName"]))
    dependents.release(tx, material)
    tx.delete(material)


def _node(tx: Transaction, names: Json) -> None:
    tree = find.editable(find.material(tx, names["materialName"])).node_tree
    if tree is None:
        raise ToolError(Code.NODE_NOT_FOUND, f"{names['materialName']!r} does not use nodes.")
    node = find.named(tx, tree.nodes, names["nodeName"], Code.NODE_NOT_FOUND)
    for socket in (*node.inputs, *node.outputs):
        sockets.disconnect(tx, socket)
    _delete_part(tx, node, tree.nodes)


def _action(tx: Transaction, names: Json) -> None:
    action = find.editable(find.named(tx, bpy.data.actions, names["actionName"], Code.ACTION_NOT_FOUND))
    if action in tx.animated:
        tx.evaluate()
    tx.delete(action)


def _collection(tx: Transaction, names: Json) -> None:
    collection = find.editable(find.named(tx, bpy.data.collections, names["collectionName"], Code.COLLECTION_NOT_FOUND))
    if any(map(tx.alive, (*collection.objects, *collection.children))):
        raise ToolError(Code.IN_USE, f"{collection.name!r} is not empty. Move its objects out with collection_move.")
    tx.delete(collection)


# For each kind, the function that deletes one and the parameters that identify it. The item's own name comes last.
KINDS: dict[str, tuple[Callable[[Transaction, Json], None], list[str]]] = {
    "BONE": (_bone, ["objectName", "boneName"]),
    "MODIFIER": (_modifier, ["objectName", "modifierName"]),
    "CONSTRAINT": (_constraint, ["objectName", "constraintName"]),
    "MATERIAL": (_material, ["materialName"]),
    "NODE": (_node, ["materialName", "nodeName"]),
    "ACTION": (_action, ["actionName"]),
    "COLLECTION": (_collection, ["collectionName"]),
}


@tool(
    "Delete item",
    Effect.EDITS,
    params={
        "kind": choice("What to delete.", KINDS),
        "objectName": text("The object that owns the bone, modifier or constraint."),
        "boneName": text("The bone to delete, or the bone that owns the constraint."),
        "modifierName": text("The modifier to delete."),
        "constraintName": text("The constraint to delete."),
        "materialName": text("The material to delete, or the material that owns the node."),
        "nodeName": text("The shader node to delete."),
        "actionName": text("The action to delete."),
        "collectionName": text("The empty collection to delete."),
    },
    data="`deleted`: the item's name",
    failures=[
        Code.OBJECT_NOT_FOUND,
        Code.BONE_NOT_FOUND,
        Code.MODIFIER_NOT_FOUND,
        Code.CONSTRAINT_NOT_FOUND,
        Code.MATERIAL_NOT_FOUND,
        Code.NODE_NOT_FOUND,
        Code.ACTION_NOT_FOUND,
        Code.COLLECTION_NOT_FOUND,
        (Code.IN_USE, "bone has dependents, or collection has contents"),
        Code.LINKED_DATA,
    ],
)
def item_delete(
    tx: Transaction,
    kind: str,
    object_name: str | None = None,
    bone_name: str | None = None,
    modifier_name: str | None = None,
    constraint_name: str | None = None,
    material_name: str | None = None,
    node_name: str | None = None,
    action_name: str | None = None,
    collection_name: str | None = None,
) -> Result:
    """Delete one bone, modifier, constraint, material, node, action or collection, as one undo step.

    Use it to take back part of an asset; for an object use object_delete instead. `kind` decides which names are
    required: the item's own, plus `objectName` for a bone, modifier or constraint, or `materialName` for a node. A
    material or action is removed from all its users. Returns no refs.
    """
    given = {
        "objectName": object_name,
        "boneName": bone_name,
        "modifierName": modifier_name,
        "constraintName": constraint_name,
        "materialName": material_name,
        "nodeName": node_name,
        "actionName": action_name,
        "collectionName": collection_name,
    }
    names = {key: name for key, name in given.items() if name is not None}
    delete, needed = KINDS[kind]
    optional = {"boneName"} if kind == "CONSTRAINT" else set()
    if names.keys() - optional != set(needed):
        raise invalid(f"A {kind} is identified by {' and '.join(needed)}, and the call gave {list(names)}.")
    delete(tx, names)
    name = names[needed[-1]]
    return Result(data={"deleted": name}, label=f"Delete {kind.lower()}: {name}")
