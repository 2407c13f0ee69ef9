"""No tools, but a handler that changes the scene on each file load after the fifth."""

import itertools

import bpy

loads = itertools.count(1)


@bpy.app.handlers.persistent
def stamp(*_):
    if (number := next(loads)) > 5:
        bpy.context.scene.frame_preview_end = number


bpy.app.handlers.load_post.append(stamp)
