"""The tool that deletes everything other than objects."""

from collections.abc import Callable

from .. import find, sockets
from ..blender import bpy
from ..contract import Code, Json, ToolError, invalid
from ..registry import Effect, Result, tool
from ..schema import choice, text
from ..transaction import Transaction


def _bone(tx: Transaction, names: Json) -> None:
    rig, name = find.editable_object(tx, names["objectName"]), names["boneName"]
    bone = find.pose_bone(tx, rig, name).bone
    find.editable(rig.data)
    tx.bones.delete(rig.data, name)
    users = [child.name for child in bone.children if tx.bones.exists(rig.data, child.name)]
    for obj in filter(tx.alive, bpy.data.objects):
        aims = [(obj.parent, obj.parent_bone)]
        for owner in [obj, *(obj.pose.bones if obj.pose else ())]:
            for item in filter(tx.alive, () if tx.bones.takes_along(owner) else owner.constraints):
                aims.append((getattr(item, "target", None), getattr(item, "subtarget", "")))
        if any(aimed == name and tx.alive(target) and target.data == rig.data for target, aimed in aims):
            users.append(obj.name)
        if name in obj.vertex_groups and obj.find_armature() == rig:
            tx.warn(f"{obj.name!r} has weights for {name!r}, which no longer deform it.")
    if users:
        raise ToolError(Code.IN_USE, f"These are children of {name!r} or have a constraint aimed at it: {users}.")


def _modifier(tx: Transaction, names: Json) -> None:
    stack = find.editable_object(tx, names["objectName"]).modifiers
    modifier = find.named(tx, stack, names["modifierName"], Code.MODIFIER_NOT_FOUND)
    tx.set(modifier, "show_viewport", False)  # for the rest of a batch
    tx.delete(modifier, stack)


def _constraint(tx: Transaction, names: Json) -> None:
    stack = find.owner(tx, find.editable_object(tx, names["objectName"]), names.get("boneName")).constraints
    constraint = find.named(tx, stack, names["constraintName"], Code.CONSTRAINT_NOT_FOUND)
    tx.set(constraint, "mute", True)  # for the rest of a batch
    tx.delete(constraint, stack)


def _material(tx: Transaction, names: Json) -> None:
    tx.delete(find.editable(find.material(tx, names["materialName"])))


def _node(tx: Transaction, names: Json) -> None:
    tree = find.editable(find.material(tx, names["materialName"])).node_tree
    if tree is None:
        raise ToolError(Code.NODE_NOT_FOUND, f"{names['materialName']!r} does not use nodes.")
    node = find.named(tx, tree.nodes, names["nodeName"], Code.NODE_NOT_FOUND)
    for socket in (*node.inputs, *node.outputs):
        sockets.disconnect(tx, socket)
    tx.delete(node, tree.nodes)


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


# Per kind: how to delete one, and the names that identify it, its own last.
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
    if names.keys() - ({"boneName"} if kind == "CONSTRAINT" else set()) != set(needed):
        raise invalid(f"A {kind} is identified by {' and '.join(needed)}, and the call gave {list(names)}.")
    delete(tx, names)
    name = names[needed[-1]]
    return Result(data={"deleted": name}, label=f"Delete {kind.lower()}: {name}")
