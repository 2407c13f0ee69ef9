"""Move the selected objects to a point."""

import bpy

from ..kit import put

SPEC = {"inputs": {"point": "vec"}}


def run(undo, point):
    for obj in bpy.context.selected_editable_objects:
        put(undo, obj, "location", point)
    return {}
