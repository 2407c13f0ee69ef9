"""Turn an object about Z."""

import bpy

from ..kit import Refusal, find, focus, selection

SPEC = {"inputs": {"objectName": "str", "angle": "size"}}


def run(undo, objectName, angle):
    obj = find("object", objectName)
    if not obj.visible_get():
        raise Refusal("FAILED", "Show the object first.")
    restore = selection()
    settings = bpy.context.scene.tool_settings
    was_keying, settings.use_keyframe_insert_auto = settings.use_keyframe_insert_auto, False
    focus(obj)
    bpy.ops.transform.rotate(value=angle, orient_axis="Z")
    restore()
    settings.use_keyframe_insert_auto = was_keying
    return {"objectName": obj.name}
