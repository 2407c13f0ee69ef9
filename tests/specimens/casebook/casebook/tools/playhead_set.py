"""Go to a frame, or with `snap` to the object's nearest keyframe."""

import bpy

from ..kit import find, put

SPEC = {"inputs": {"objectName": "str", "frame": "int", "snap?": {"type": "boolean"}}}


def run(undo, objectName, frame, snap=False):
    animation = find("object", objectName, edit=False).animation_data
    if snap and animation and animation.action:
        frame = min(animation.action.frame_range, key=lambda keyed: abs(keyed - frame))
    put(undo, bpy.context.scene, "frame_current", frame)
    return {"data": {"frame": frame}}
