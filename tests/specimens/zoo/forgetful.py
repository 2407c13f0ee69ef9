"""Tools that pass alone, but keep state of their own that goes stale after an undo."""

import bpy

from .correct import ANY_NAME, CREATE, MOVE, create_numbered
from .kit import assign, find, step, tool

_made = []
_placed = {}


@bpy.app.handlers.persistent
def forget(*_):
    _made.clear()
    _placed.clear()


bpy.app.handlers.load_post.append(forget)


@tool(CREATE, description=ANY_NAME)
def create_predicting(name):
    real = create_numbered(name)["objectName"]
    repeats = _made.count(name)
    _made.append(name)
    return {"objectName": f"{name}.{repeats:03}" if repeats and real == name else real}


@tool(MOVE)
def move_caching(objectName, location):
    with step(push=_placed.get(str(objectName)) != location) as on_failure:
        assign(on_failure, find(objectName), "location", location)
    _placed[objectName] = location
    return {"objectName": objectName}
