"""Tools that `snapshot` must catch: their goldens are those of move_object."""

import bpy

from ..correct import (
    MOVE,
    move_object,
)
from ..kit import assign, step, tool


@tool(MOVE)
def move_drifted(objectName, location):
    return move_object(objectName, [location[0] + 0.001, *location[1:]])


@tool(MOVE)
def move_side_effect(objectName, location):
    with step() as on_failure:
        assign(on_failure, bpy.context.scene.render, "fps", 25)
        return move_object(objectName, location)
