"""An add-on with three primitives, and a composite made of them."""

import json
import os
import socketserver
from contextlib import ExitStack

import bpy


class Refusal(Exception):
    """Its arguments are an error code and a message."""


def find(name):
    if name not in bpy.data.objects:
        raise Refusal("OBJECT_NOT_FOUND", f"There is no object {name!r}.")
    return bpy.data.objects[name]


def editable(name):
    obj = find(name)
    if obj.library:  # The edit would work, and be gone when the file is next opened.
        raise Refusal("FAILED", f"{name!r} is linked from a library.")
    return obj


# Each primitive records how to reverse a change as soon as it has made it.


def light_create(on_failure, name):
    """Failure modes:
    OBJECT_EXISTS — the name is taken; nothing changed
    FAILED — anything else; nothing changed
    """
    if name in bpy.data.objects:
        raise Refusal("OBJECT_EXISTS", f"{name!r} is taken.")
    light = bpy.data.lights.new(name, "SPOT")
    on_failure(bpy.data.lights.remove, light)
    obj = bpy.data.objects.new(name, light)
    on_failure(bpy.data.objects.remove, obj)
    bpy.context.scene.collection.objects.link(obj)
    return {"objectName": obj.name}


def object_move(on_failure, objectName, location):
    """Failure modes:
    OBJECT_NOT_FOUND — no such object; nothing changed
    FAILED — anything else; nothing changed
    """
    obj = editable(objectName)
    on_failure(setattr, obj, "location", obj.location.copy())
    obj.location = location
    return {"objectName": obj.name}


def object_aim(on_failure, objectName, targetName):
    """Failure modes:
    OBJECT_NOT_FOUND — no such object or target; nothing changed
    FAILED — anything else; nothing changed
    """
    obj, target = editable(objectName), find(targetName)
    constraint = obj.constraints.new("TRACK_TO")
    on_failure(obj.constraints.remove, constraint)
    constraint.target = target
    return {"constraintName": constraint.name, "objectName": obj.name}


def spotlight_add(on_failure, name, location, targetName):
    """Failure modes:
    OBJECT_EXISTS — the name is taken; nothing changed
    OBJECT_NOT_FOUND — no such target; nothing changed
    FAILED — anything else; nothing changed
    """
    refs = light_create(on_failure, name)
    object_move(on_failure, refs["objectName"], location)
    return refs | object_aim(on_failure, refs["objectName"], targetName)


def transact(tool, arguments):
    """One labelled undo step, or nothing at all."""
    try:
        if bpy.context.mode != "OBJECT":  # A push from edit mode would miss these changes.
            raise Refusal("FAILED", "Switch to object mode first.")
        with ExitStack() as reversals:
            refs = tool(reversals.callback, **arguments)
            bpy.ops.ed.undo_push(message=tool.__name__.replace("_", " ").capitalize())
            reversals.pop_all()
    except Exception as error:
        code, message = error.args if isinstance(error, Refusal) else ("FAILED", str(error))
        return {"ok": False, "errorCode": code, "message": message}
    return {"ok": True, "refs": refs}


TOOLS = {tool.__name__: tool for tool in (light_create, object_move, object_aim, spotlight_add)}


class Handler(socketserver.StreamRequestHandler):
    def handle(self):
        name, arguments = json.loads(self.rfile.readline())
        self.wfile.write(json.dumps(transact(TOOLS[name], arguments)).encode())


def register():
    """A bridge for the example only: unlike the reference server's, it asks for no secret."""
    server = socketserver.TCPServer(("127.0.0.1", int(os.environ["LAMPS_PORT"])), Handler)
    server.timeout = 0

    def poll():
        server.handle_request()
        return 0.02

    bpy.app.timers.register(poll, persistent=True)
