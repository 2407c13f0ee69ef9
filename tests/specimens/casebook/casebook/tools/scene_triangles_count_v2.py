"""Count the triangles that an export of the scene would have."""

import bpy

from ..kit import selection

SPEC = {"inputs": {}, "reads": True}


def run(undo):
    restore, total = selection(), 0
    undo(restore)
    for obj in bpy.context.view_layer.objects:
        if obj.type == "MESH":
            obj.select_set(True)
            total += len(obj.data.loop_triangles)
    restore()
    return {"data": {"triangles": total}}
