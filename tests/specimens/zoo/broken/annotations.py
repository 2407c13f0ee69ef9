"""Tools that `annotations` must catch."""

import bpy

from ..correct import (
    ANY_NAME,
    CREATE,
    MOVE,
    TARGET,
    create_numbered,
    delete_object,
    move_object,
)
from ..kit import find, new_object, object_mode_only, step, tool


@tool(MOVE, hints={"readOnlyHint": True})
def move_read_only(objectName, location):
    return move_object(objectName, location)


@tool(CREATE, description=ANY_NAME, hints={"idempotentHint": True})
def create_idempotent(name):
    return create_numbered(name)


@tool(TARGET, hints={"destructiveHint": False})
def delete_harmless(objectName):
    return delete_object(objectName)


@tool(TARGET, hints={"destructiveHint": False})
def replace_harmless(objectName):
    object_mode_only()
    with step() as on_failure:
        old = find(objectName)
        new = new_object(on_failure, "Stand-in")
        bpy.data.objects.remove(old)
    return {"objectName": new.name}


@tool(TARGET, hints={"destructiveHint": False})
def strip_faces_harmless(objectName):
    import bmesh  # It exists only once bpy is loaded.

    object_mode_only()
    with step():
        mesh, wire = find(objectName).data, bmesh.new()
        wire.from_mesh(mesh)
        bmesh.ops.delete(wire, geom=wire.faces, context="FACES_ONLY")
        wire.to_mesh(mesh)
    return {"objectName": objectName}


@tool(TARGET, hints={"destructiveHint": False})
def swap_modifiers_harmless(objectName):
    with step():
        modifiers = find(objectName).modifiers
        old = modifiers[0]
        modifiers.new("Smooth", "SUBSURF")
        modifiers.remove(old)
    return {"objectName": objectName}
