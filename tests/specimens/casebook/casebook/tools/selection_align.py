"""Move the selected objects to a point."""

import bpy

from ..kit import put

SPEC = {"inputs": {"point": "vec"}}


def run(undo, point):
    for obj in [each for each in bpy.context.scene.objects if each.select]:
        put(undo, obj, "location", point)
    return {}
