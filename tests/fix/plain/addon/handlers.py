"""Handlers that know nothing of undo. One reports failure by raising, one by its value, and one pushes too early."""

import bpy


def add_bevelled_cube(name):
    bpy.ops.mesh.primitive_cube_add()
    bpy.context.object.name = name
    bpy.context.object.modifiers.new("Bevel", "BEVEL")
    return {"name": bpy.context.object.name}


def lift_object(name):
    bpy.ops.ed.undo_push(message="Lift")
    try:
        bpy.context.scene.frame_end += 1
        bpy.data.objects[name].location.z += 1
    except Exception as error:
        return {"error": str(error)}
    return {"name": name}


def add_marker():
    bpy.context.scene.timeline_markers.new("Beat")  # This tags nothing for an update.
    return {"marker": "Beat"}


def get_mode():
    return {"mode": bpy.context.mode}


def leave_edit_mode():
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    return {"mode": bpy.context.mode}


HANDLERS = {
    handler.__name__: handler for handler in (add_bevelled_cube, lift_object, add_marker, get_mode, leave_edit_mode)
}
