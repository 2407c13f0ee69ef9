"""Apply one modifier of a mesh object, and keep the others."""

import bpy

from ..kit import Refusal, find

SPEC = {"inputs": {"objectName": "str", "modifierName": "str"}}


def run(undo, objectName, modifierName):
    obj = find("object", objectName, "MESH")
    if modifierName not in obj.modifiers:
        raise Refusal("MODIFIER_NOT_FOUND", f"There is no modifier {modifierName!r}.")
    with bpy.context.temp_override(object=obj, active_object=obj):
        bpy.ops.object.modifier_apply(modifier=modifierName)
    return {"objectName": obj.name}
