"""Shade a mesh object's faces smooth."""

import bpy

from ..kit import Refusal, find, focus, selection

SPEC = {"inputs": {"objectName": "str"}}


def run(undo, objectName):
    obj, restore = find("object", objectName, "MESH"), selection()
    undo(restore)
    if not obj.visible_get():
        raise Refusal("FAILED", "Show the object first.")
    focus(obj)
    bpy.ops.object.shade_smooth()
    restore()
    return {"objectName": obj.name}
