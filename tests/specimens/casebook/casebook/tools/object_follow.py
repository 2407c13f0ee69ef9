"""Mark an object to be noted on each frame change."""

import bpy

from ..kit import find, tag

SPEC = {"inputs": {"objectName": "str"}}


def note(*_):
    pass


def run(undo, objectName):
    obj, handlers = find("object", objectName), bpy.app.handlers.frame_change_post
    tag(undo, obj, "followed", True)
    handlers.append(note)
    return {"objectName": obj.name}
