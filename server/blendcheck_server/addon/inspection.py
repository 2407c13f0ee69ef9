"""Describes an object to an agent, with each name under the key that the tools take."""

from . import keyframes, parts, sockets
from .blender import Struct, bpy
from .contract import Json
from .properties import to_json
from .transaction import Transaction

MAX_KEYS = 100


def describe_object(tx: Transaction, obj: Struct) -> Json:
    location, rotation, _ = obj.matrix_basis.decompose()
    described = {
        "type": obj.type,
        "location": to_json(location),
        "rotation": to_json(obj.rotation_euler if obj.rotation_mode == "XYZ" else rotation.to_euler()),
        "scale": to_json(obj.scale),
        "worldLocation": to_json(obj.matrix_world.translation),
        "dimensions": to_json(obj.dimensions),
        "linked": bool(obj.library or obj.override_library),
        "collections": [group.name for group in bpy.data.collections if group.objects.get(obj.name) == obj],
        "materials": [_material(tx, slot.material) for slot in obj.material_slots],
        "modifiers": _parts(tx, obj.modifiers, "modifierName"),
        "constraints": _parts(tx, obj.constraints, "constraintName"),
        "vertexGroups": obj.vertex_groups.keys(),
    }
    if tx.alive(obj.parent):
        bone = {"boneName": obj.parent_bone} if obj.parent_type == "BONE" else {}
        described["parent"] = {"objectName": obj.parent.name, **bone}
    if obj.type == "ARMATURE":
        described["bones"] = _bones(tx, obj)
    action, slot = keyframes.playing(obj) if bpy.app.version >= (4, 4) else (None, None)
    if action and tx.alive(action):
        channels = [_channel(curve) for curve in keyframes.curves_of(action, slot)]
        described["action"] = {"actionName": action.name, "channels": channels}
    return described


def _parts(tx: Transaction, items: Struct, key: str) -> list[Json]:
    return [{key: part.name, **parts.describe(tx, part)} for part in filter(tx.alive, items)]


def _material(tx: Transaction, material: Struct) -> Json | None:
    if not tx.alive(material):
        return None
    nodes = filter(tx.alive, material.node_tree.nodes if material.node_tree else ())
    return {
        "materialName": material.name,
        "nodes": [{"nodeName": node.name, **sockets.describe(node)} for node in nodes],
    }


def _bones(tx: Transaction, rig: Struct) -> list[Json]:
    editing = rig.data.is_editmode  # In edit mode, `bones` is out of date and `edit_bones` is current.
    posed = dict(rig.pose.bones.items()) if rig.pose else {}
    return [
        {
            "boneName": bone.name,
            "head": to_json(bone.head if editing else bone.head_local),
            "tail": to_json(bone.tail if editing else bone.tail_local),
            "parent": bone.parent and bone.parent.name,
            "constraints": _parts(tx, posed[bone.name].constraints, "constraintName") if bone.name in posed else [],
        }
        for bone in (rig.data.edit_bones if editing else rig.data.bones)
        if editing or tx.bones.exists(rig.data, bone.name)
    ]


def _channel(curve: Struct) -> Json:
    points = curve.keyframe_points
    keys = [to_json(point.co) for point in points[:MAX_KEYS]]
    return {"path": curve.data_path, "index": curve.array_index, "keyCount": len(points), "keys": keys}
