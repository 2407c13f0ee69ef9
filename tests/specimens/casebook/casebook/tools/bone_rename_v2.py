"""Rename a bone, and whatever refers to it.

Failure modes:
OBJECT_NOT_FOUND — no such object; nothing changes
WRONG_TYPE — unsuitable object type; nothing changes
BONE_NOT_FOUND — no such bone; nothing changes
BONE_EXISTS — bone name taken; nothing changes
INVALID_PARAMS — malformed argument; nothing changes
FAILED — anything else; nothing changes
"""

import bpy

from ..kit import Refusal, curves, find, put, sane

SPEC = {"inputs": {"objectName": "str", "boneName": "str", "newName": "str"}}


def run(undo, objectName, boneName, newName):
    rig = find("object", objectName, "ARMATURE")
    if boneName not in rig.data.bones:
        raise Refusal("BONE_NOT_FOUND", f"There is no bone {boneName!r}.")
    if sane(newName) in rig.data.bones:
        raise Refusal("BONE_EXISTS", f"{newName!r} is taken.")
    old, new = (f'bones["{bpy.utils.escape_identifier(name)}"]' for name in (boneName, newName))
    skins = [child for child in rig.children if child.type == "MESH" and child.find_armature() == rig]
    parts = [part for skin in skins for part in (*skin.modifiers, *getattr(skin.data.shape_keys, "key_blocks", ()))]
    users = [part for part in parts if getattr(part, "vertex_group", None) == boneName]
    for user in users:
        undo(setattr, user, "vertex_group", boneName)
    put(undo, rig.data.bones[boneName], "name", newName)
    paths = [
        curve
        for action in bpy.data.actions
        for slot in action.slots
        if slot.name_display == rig.name
        for curve in curves(action, slot)
    ]
    for owner in (*bpy.data.objects, *bpy.data.shape_keys):
        for curve in owner.animation_data.drivers if owner.animation_data else ():
            paths += [target for variable in curve.driver.variables for target in variable.targets if target.id == rig]
    for holder in paths:
        if old in holder.data_path:
            put(undo, holder, "data_path", holder.data_path.replace(old, new))
    for user in users:
        user.vertex_group = newName
    return {"boneName": newName, "objectName": rig.name}
