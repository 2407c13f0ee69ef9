"""Shade a mesh object smooth.

Failure modes:
OBJECT_NOT_FOUND — no such object; nothing changes
WRONG_TYPE — unsuitable object type; nothing changes
INVALID_PARAMS — malformed argument; nothing changes
FAILED — anything else; nothing changes
"""

import bpy

from ..kit import Refusal, find, focus, selection

SPEC = {"inputs": {"objectName": "str"}}


def run(undo, objectName):
    obj, restore = find("object", objectName, "MESH"), selection()
    if not obj.visible_get():  # The operator would pass over it.
        raise Refusal("FAILED", "Show the object first.")
    undo(restore)
    undo(obj.data.polygons.foreach_set, "use_smooth", [face.use_smooth for face in obj.data.polygons])
    focus(obj)
    bpy.ops.object.shade_smooth()
    restore()
    return {"objectName": obj.name}
