"""Turn an object about Z."""

import bpy

from ..kit import Refusal, find, focus, selection

SPEC = {"inputs": {"objectName": "str", "angle": "size"}}


def run(undo, objectName, angle):
    obj = find("object", objectName)
    if not obj.visible_get():
        raise Refusal("FAILED", "Show the object first.")
    restore = selection()
    focus(obj)
    bpy.ops.transform.rotate(value=angle, orient_axis="Z")
    restore()
    return {"objectName": obj.name}
