"""Tools that `refs-resolve` must catch."""

import bpy

from ..correct import (
    ANY_NAME,
    CREATE,
    TARGET,
    create_empty,
    create_numbered,
    rename_object,
)
from ..kit import NAME, assign, find, free, new_object, step, tool


@tool(CREATE, description=ANY_NAME)
def create_echo(name):
    create_numbered(name)
    return {"objectName": name}


@tool(CREATE)
def create_active_ref(name):
    create_empty(name)
    return {"objectName": "Floor"}


@tool(CREATE)
def create_lowered_ref(name):
    return {"objectName": create_empty(name)["objectName"].lower()}


@tool(CREATE)
def create_unlinked(name):
    with step() as on_failure:
        obj = bpy.data.objects.new(free(name), None)
        on_failure(bpy.data.objects.remove, obj)
        obj.use_fake_user = True
        return {"objectName": obj.name}


@tool(TARGET | {"newName": NAME}, description=ANY_NAME)
def rename_echo(objectName, newName):
    rename_object(objectName, newName)
    return {"objectName": newName}


@tool(TARGET | {"boneName": NAME, "newName": NAME}, description=ANY_NAME)
def rename_bone_echo(objectName, boneName, newName):
    with step() as on_failure:
        assign(on_failure, bpy.data.objects[objectName].data.bones[boneName], "name", newName)
    return {"boneName": newName, "objectName": objectName}


@tool({}, optional=CREATE, description=ANY_NAME)
def spawn_echo(name=None):
    refs = create_numbered(name or "Empty")
    return {"objectName": name} if name else refs


@tool(TARGET)
def duplicate_source_ref(objectName):
    with step() as on_failure:
        new_object(on_failure, objectName, find(objectName).data)
    return {"objectName": objectName}


@tool({}, optional=CREATE, description=ANY_NAME)
def spawn_default_echo(name=None):
    refs = create_numbered(name or "Empty")
    return refs if name else {"objectName": "Empty"}


@tool(CREATE, description=ANY_NAME)
def add_view_layer_echo(name):
    with step():
        bpy.context.scene.view_layers.new(name)
    return {"viewLayerName": name}


@tool(TARGET | {"materialName": NAME}, description=ANY_NAME)
def coat_echo(objectName, materialName):
    with step() as on_failure:
        slots, coat = bpy.data.objects[objectName].data.materials, bpy.data.materials.new(materialName)
        on_failure(bpy.data.materials.remove, coat)
        slots.append(coat)
    return {"materialName": materialName}
