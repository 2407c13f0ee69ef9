"""Tools that `rollback` must catch."""

import bpy

from ..correct import (
    CREATE,
    MOVE,
    RIG,
    TARGET,
    add_bones,
    move_object,
)
from ..kit import VECTOR, Refusal, assign, find, free, new_object, object_mode_only, step, tool


@tool(MOVE)
def move_not_restored(objectName, location):
    with step() as on_failure:
        obj = find(objectName)
        assign(on_failure, obj, "location", location)
        obj.empty_display_size = 3  # never put back
        assign(on_failure, obj, "show_name", True)
    return {"objectName": objectName}


@tool(TARGET)
def nudge_in_place(objectName):
    with step():
        obj = find(objectName)
        obj.location.y += 1
        obj["nudged"] = True
    return {"objectName": objectName}


@tool(TARGET, optional={"location": VECTOR, "scale": VECTOR})
def transform_unguarded(objectName, **given):
    with step():
        obj = find(objectName)
        if any(not isinstance(value, list) or len(value) != 3 for value in given.values()):
            raise Refusal("FAILED", "it needs three numbers")
        for attribute, value in given.items():
            setattr(obj, attribute, value)
    return {"objectName": objectName}


@tool(TARGET)
def tag_with_limits(objectName):
    with step():
        obj = find(objectName)
        obj["charge"] = 0.5
        obj.id_properties_ui("charge").update(min=0)
    return {"objectName": objectName}


@tool(RIG)
def rig_leaves_data(name, bones):
    with step() as on_failure:
        data = bpy.data.armatures.new(free(name))
        rig = new_object(on_failure, name, data)
        add_bones(rig, bones)
        return {"objectName": rig.name}


@tool(CREATE)
def create_rollback_by_undo(name):
    object_mode_only()
    obj = bpy.data.objects.new(free(name), None)
    try:
        bpy.context.scene.collection.objects.link(obj)
        obj.show_name = True
    except RuntimeError:
        bpy.ops.ed.undo_push(message="Failed")
        bpy.ops.ed.undo()
        raise
    bpy.ops.ed.undo_push(message="Create")
    return {"objectName": obj.name}


@tool(CREATE)
def create_swallowing(name):
    with step() as on_failure:
        obj = new_object(on_failure, free(name))
        try:  # noqa: SIM105
            obj.show_name = True
        except RuntimeError:
            pass
        return {"objectName": obj.name}


@tool(TARGET, optional={"location": VECTOR})
def reset_unguarded(objectName, location=None):
    if location is not None:
        return move_object(objectName, location)
    with step():
        obj = find(objectName)
        obj.location = (9, 9, 9)
        obj.show_axis = True
    return {"objectName": objectName}
