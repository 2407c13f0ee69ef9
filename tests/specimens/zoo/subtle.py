"""Tools that are easy to misjudge: their optional inputs matter only in some calls, or undo is their job."""

import bpy

from .kit import NAME, find, step, tool

TARGET, MATERIAL = {"objectName": NAME}, {"materialName": NAME}


@tool(TARGET, optional=MATERIAL)
def label_object(objectName, materialName=""):
    """It looks the material up as its siblings do, and has no use for it."""
    bpy.data.materials.get(materialName)
    with step():
        find(objectName).show_name = True
    return {"objectName": objectName}


@tool(TARGET, optional=MATERIAL)
def dress_object(objectName, materialName=""):
    material = bpy.data.materials.get(materialName)
    with step():
        find(objectName).show_name = True
        if material:
            find(objectName).data.materials.append(material)
    return {"objectName": objectName}


@tool({"objectName": NAME, "modifierName": NAME})
def hide_modifier(objectName, modifierName):
    with step():
        find(objectName).modifiers[modifierName].show_viewport = False
    return {"objectName": objectName}


@tool({})
def take_back():
    bpy.ops.ed.undo()
    return {}


@tool({}, optional={"details": {"type": "boolean"}}, hints={"readOnlyHint": True})
def list_objects(details=False):
    parts = [modifier.name for obj in bpy.data.objects for modifier in obj.modifiers if details]
    return {"objectNames": bpy.data.objects.keys(), "modifierNames": parts}
