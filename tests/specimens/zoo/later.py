"""Tools that count on what Blender does between two runs of its timers."""

import bpy

from .correct import MOVE
from .kit import find, tool

seen, beats = [], []


@tool(MOVE)
def move_and_look_later(objectName, location):
    find(objectName).location = location
    bpy.app.timers.register(lambda: seen.append(list(find(objectName).matrix_world.translation)), first_interval=0.1)
    return {"objectName": objectName}


@tool({})
def report():
    return {"seen": seen, "beats": len(beats)}


def beat():
    beats.append(None)
    return 500.0


@bpy.app.handlers.persistent
def after_load(*_):
    """A load has dropped the timer, so there is no need to ask whether it is registered."""
    beats.clear()
    bpy.app.timers.register(beat)


bpy.app.handlers.load_post.append(after_load)


@tool({})
def start_over():
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.ed.undo_push(message="Start over")
    return {}


@tool({})
def start_over_in_the_window():
    for _ in range(2):
        bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.context.temp_override(window=bpy.context.window_manager.windows[0]):
        bpy.ops.ed.undo_push(message="Start over")
    return {}


@tool({})
def start_over_in_an_override():
    with bpy.context.temp_override(object=None):
        bpy.ops.wm.read_homefile(use_empty=True)
    return {}
