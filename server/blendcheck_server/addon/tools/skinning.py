"""The tool that binds a mesh to a rig."""

from .. import dependents, find, geometry
from ..blender import Struct
from ..contract import Code, Json, ToolError
from ..registry import Effect, Result, tool
from ..schema import text
from ..transaction import Transaction
from .params import other_object


@tool(
    "Skin mesh",
    Effect.EDITS,
    params={
        "objectName": text("The mesh object to bind, from object_create or object_list."),
        "rig": other_object("The armature. With boneName, the whole mesh follows that one bone."),
    },
    refs=["objectName", "modifierName"],
    data="`vertices`: how many follow each bone",
    failures=[
        Code.OBJECT_NOT_FOUND,
        (Code.WRONG_TYPE, "not a mesh and an armature"),
        (Code.BONE_NOT_FOUND, "unknown bone, or none"),
        Code.LINKED_DATA,
    ],
    idempotent=True,
)
def mesh_skin(tx: Transaction, object_name: str, rig: Json) -> Result:
    """Bind a mesh to an armature with vertex groups and an Armature modifier, as one undo step.

    Use it once mesh and bones are in place; for an attachment point use socket_add instead. Each vertex follows its
    nearest deforming bone at full weight, or `rig`.boneName if given. Overwrites earlier weights for those bones.
    An unparented mesh becomes the rig's child without moving. Returns refs.modifierName.
    """
    obj = find.editable(find.typed_object(tx, object_name, "MESH"))
    find.editable(obj.data)
    armature = find.typed_object(tx, rig["objectName"], "ARMATURE")
    _, only = find.target(tx, rig)
    tx.evaluate()
    bones = [bone for bone in armature.data.bones if tx.bones.exists(armature.data, bone.name)]
    if only and not armature.data.bones[only].use_deform:
        raise ToolError(Code.BONE_NOT_FOUND, f"{only!r} is not a deforming bone, so the mesh would not follow it.")
    chosen = [bone for bone in bones if bone.use_deform and only in (None, bone.name)]
    if not chosen:
        raise ToolError(Code.BONE_NOT_FOUND, f"{armature.name!r} has no deforming bone. Add one with bone_add.")
    dependents.warn_if_shared(tx, obj, "get the weights")

    to_rig = armature.matrix_world.inverted_safe()
    members = _nearest(obj.data, to_rig @ obj.matrix_world, chosen)
    _write_weights(tx, obj, members, replaced={bone.name for bone in bones})
    if not tx.alive(obj.parent):
        geometry.set_parent(tx, obj, armature)
        obj.matrix_parent_inverse = to_rig
    modifier = _armature_modifier(tx, obj, armature)
    counts = {name: len(vertices) for name, vertices in members.items()}
    return Result({"objectName": obj.name, "modifierName": modifier.name}, {"vertices": counts}, ["action_set"])


def _nearest(mesh: Struct, to_rig: Struct, bones: list[Struct]) -> dict[str, list[int]]:
    """Per bone, the vertices that are closer to it than to any other."""
    import numpy  # Imported here, because the MCP front imports this file and does not need numpy.

    flat = numpy.empty(len(mesh.vertices) * 3, numpy.float32)
    mesh.vertices.foreach_get("co", flat)
    matrix = numpy.array(to_rig)
    points = flat.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3]
    best, owner = numpy.full(len(points), numpy.inf), numpy.zeros(len(points), int)
    for index, bone in enumerate(bones):
        axis, offsets = numpy.array(bone.tail_local - bone.head_local), points - numpy.array(bone.head_local)
        offsets -= numpy.clip(offsets @ axis / (axis @ axis), 0, 1)[:, None] * axis
        distance = numpy.einsum("ij,ij->i", offsets, offsets)
        closer = distance < best * (1 - 1e-5)  # The margin gives a tie to the earlier bone, despite rounding.
        best[closer], owner[closer] = distance[closer], index
    return {bones[index].name: numpy.flatnonzero(owner == index).tolist() for index in numpy.unique(owner)}


def _write_weights(tx: Transaction, obj: Struct, members: dict[str, list[int]], replaced: set[str]) -> None:
    groups, everything = obj.vertex_groups, range(len(obj.data.vertices))
    old = {group.index: group for group in groups if group.name in replaced}
    if old:
        weights = [
            (old[item.group], vertex.index, item.weight)
            for vertex in obj.data.vertices
            for item in vertex.groups
            if item.group in old
        ]

        def restore() -> None:
            for group in old.values():
                group.remove(everything)
            for group, index, weight in weights:
                group.add([index], weight, "REPLACE")

        tx.on_rollback(restore)
    for group in old.values():
        group.remove(everything)
    tx.keep(groups, "active_index")
    for name, vertices in members.items():
        (groups.get(name) or tx.add(groups, name=name)).add(vertices, 1, "REPLACE")


def _armature_modifier(tx: Transaction, obj: Struct, armature: Struct) -> Struct:
    existing = [modifier for modifier in obj.modifiers if modifier.type == "ARMATURE" and tx.alive(modifier)]
    for modifier in existing:
        if modifier.object == armature:
            return modifier
    if existing:
        modifier = existing[0]
        if tx.alive(modifier.object):
            tx.warn(f"{obj.name!r} no longer follows {modifier.object.name!r}.")
    else:
        tx.claim_name(obj.modifiers, "Armature")
        tx.keep(obj.modifiers, "active")
        modifier = tx.add(obj.modifiers, "Armature", "ARMATURE")
    tx.set(modifier, "object", armature)
    return modifier
