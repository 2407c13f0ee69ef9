"""Note on an object how high it is at the last frame."""

import bpy

from ..kit import find, tag

SPEC = {"inputs": {"objectName": "str"}}


def run(undo, objectName):
    obj, scene = find("object", objectName), bpy.context.scene
    frame = scene.frame_current
    scene.frame_set(scene.frame_end)
    tag(undo, obj, "landing", obj.matrix_world.translation.z)
    scene.frame_set(frame)
    return {"objectName": obj.name}
