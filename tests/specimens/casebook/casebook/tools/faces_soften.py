"""Shade a mesh object's faces smooth."""

import bpy

from ..kit import find, focus, selection

SPEC = {"inputs": {"objectName": "str"}}


def run(undo, objectName):
    obj, restore = find("object", objectName, "MESH"), selection()
    undo(restore)
    focus(obj)
    bpy.ops.object.shade_smooth()
    restore()
    return {"objectName": obj.name}
