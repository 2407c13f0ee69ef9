"""Tools that `failure-modes` must catch."""

import bpy

from ..correct import (
    CREATE,
    MANY,
    MODIFIER,
    MOVE,
    RIG,
    TARGET,
    create_numbered,
    list_objects,
    move_object,
    rig_create,
)
from ..kit import VECTOR, Refusal, assign, find, step, tool


@tool(MANY)
def hide_as_it_goes(objectNames):
    with step() as on_failure:
        for name in objectNames:
            if name not in bpy.context.scene.objects:
                break
            assign(on_failure, find(name), "hide_render", True)
    return {"objectNames": [find(name).name for name in objectNames]}


@tool(MODIFIER)
def modifier_leaky(objectName, settings):
    with step():
        obj = find(objectName)
        modifier = obj.modifiers.new("Smooth", "SUBSURF")
        try:
            for key, value in settings.items():
                setattr(modifier, key, value)
            bpy.context.view_layer.update()
        except RuntimeError:  # A bad value raises TypeError.
            obj.modifiers.remove(modifier)
            raise
        return {"modifierName": modifier.name, "objectName": objectName}


@tool(TARGET)
def ink_any_type(objectName):
    with step():
        obj, ink = find(objectName), bpy.data.materials.new("Ink")
        try:
            obj.data.materials.append(ink)
        except RuntimeError:  # An empty raises AttributeError.
            bpy.data.materials.remove(ink)
            raise
    return {"objectName": objectName}


@tool(MOVE)
def move_undocumented(objectName, location):
    if objectName not in list_objects()["objectNames"]:
        raise Refusal("NOT_FOUND", "no such thing")
    return move_object(objectName, location)


@tool(CREATE)
def create_never_refusing(name):
    return create_numbered(name)


@tool(RIG, description="It has no table.")
def rig_without_table(name, bones):
    return rig_create(name, bones)


@tool(TARGET, optional={"location": VECTOR})
def mark_with_typo(objectName, location=None):
    with step():
        obj = find(objectName)
        obj.show_axis = True
        if location is not None:
            obj.position.x = location[0]
    return {"objectName": objectName}
