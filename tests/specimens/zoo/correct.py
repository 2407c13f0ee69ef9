"""Tools that keep the whole contract."""

from contextlib import ExitStack
from types import MethodType
from uuid import uuid4

import bpy

from .kit import NAME, VECTOR, Refusal, assign, editing, find, free, new_object, object_mode_only, step, tool

CREATE = {"name": NAME}
TARGET = {"objectName": NAME}
MOVE = TARGET | {"location": VECTOR}
MANY = {"objectNames": {"type": "array", "items": NAME}}
MODIFIER = TARGET | {"settings": {"type": "object"}}
BONE = {"type": "object", "properties": {"name": NAME, "head": VECTOR, "tail": VECTOR, "parent": NAME}}
RIG = CREATE | {"bones": {"type": "array", "items": BONE | {"required": ["name", "head", "tail"]}}}
ANY_NAME = "Failure modes:\nFAILED — Blender refused; nothing changed"


@tool(CREATE, hints={"destructiveHint": False, "idempotentHint": True}, extra={"nextSteps": ["Try move_object."]})
def create_empty(name):
    with step() as on_failure:
        return {"objectName": new_object(on_failure, free(name)).name}


@tool(CREATE, description="Its table is in its docstring.")
def create_numbered(name):
    """Failure modes:
    FAILED — Blender refused; nothing changed
    """
    with step() as on_failure:
        return {"objectName": new_object(on_failure, name).name}


@tool(CREATE)
def create_cube(name):
    with step() as on_failure:
        mesh = bpy.data.meshes.new(free(name))
        on_failure(bpy.data.meshes.remove, mesh)
        mesh.from_pydata([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [], [(0, 1, 2)])
        return {"objectName": new_object(on_failure, name, mesh).name}


@tool(CREATE)
def stamp_new(name):
    with step() as on_failure:
        obj = new_object(on_failure, free(name))
        obj["id"] = uuid4().hex
        return {"objectName": obj.name}


@tool({}, hints={"readOnlyHint": True})
def list_objects():
    return {"objectNames": [obj.name for obj in bpy.context.scene.objects]}


@tool(MOVE, hints={"idempotentHint": True})
def move_object(objectName, location):
    with step() as on_failure:
        assign(on_failure, find(objectName), "location", location)
    return {"objectName": objectName}


@tool(MOVE)
def move_or_refuse(objectName, location):
    object_mode_only()
    return move_object(objectName, location)


@tool(TARGET | {"newName": NAME}, description=ANY_NAME)
def rename_object(objectName, newName):
    with step() as on_failure:
        if objectName not in bpy.context.scene.objects:
            raise Refusal("FAILED", "no such object")
        obj = find(objectName)
        assign(on_failure, obj, "name", newName)
        return {"objectName": obj.name}


@tool(TARGET | {"newName": NAME}, description=ANY_NAME)
def rename_taking_over(objectName, newName):
    with step():
        if objectName not in bpy.context.scene.objects:
            raise Refusal("FAILED", "no such object")
        obj = find(objectName)
        obj.rename(newName, mode="ALWAYS")
        return {"objectName": obj.name}


@tool(TARGET | {"action": {"enum": ["hide", "show", "get"]}})
def manage_visibility(objectName, action):
    obj = find(objectName)
    if action != "get":
        with step():
            if obj.hide_render != (action == "hide"):
                obj.hide_render = action == "hide"
    return {"objectName": objectName}


@tool(
    CREATE,
    extra={"data": {"size": 0.33, "log": "Made it..."}},
    tamper=lambda result, envelope: (
        result
        | {"structuredContent": envelope | {"data": {"size": 1 / 3, "log": "Made it and linked it", "note": None}}}
    ),
)
def create_in_both_forms(name):
    return create_empty(name)


@tool({})
def sample_frame():
    scene = bpy.context.scene
    frame = scene.frame_current
    try:
        scene.frame_set(3)
        return {}
    finally:
        scene.frame_set(frame)


@tool({}, hints={"readOnlyHint": True})
def sample_frame_with_stack():
    scene = bpy.context.scene
    with ExitStack() as stack:
        stack.callback(lambda frame=scene.frame_current: scene.frame_set(frame))
        scene.frame_set(3)
        return {}


@tool(TARGET)
def show_and_measure(objectName):
    import bmesh  # It exists only once bpy is loaded.

    with step():
        obj = find(objectName)
        if obj.type != "MESH":
            raise Refusal("FAILED", "it needs a mesh")
        obj.show_name = True
        private = bmesh.new()
        private.from_mesh(obj.data)
        obj.data.attributes.domain_size("POINT")
    return {"objectName": objectName}


@tool(TARGET)
def ensure_visible(objectName):
    with step():
        if (obj := find(objectName)).hide_render:
            obj.hide_render = False
    return {"objectName": objectName}


@tool(TARGET, optional={"location": VECTOR, "undoStep": {"type": "boolean", "default": True}})
def place_object(objectName, location=(1, 1, 1), undoStep=True):
    with step(push=undoStep) as on_failure:
        assign(on_failure, find(objectName), "location", location)
    return {"objectName": objectName}


@tool(TARGET)
def split_object(objectName):
    object_mode_only()
    with step() as on_failure:
        obj = find(objectName)
        if obj.type != "MESH" or not obj.data.vertices:
            raise Refusal("FAILED", "it needs a mesh with something in it")
        half = obj.data.copy()
        on_failure(bpy.data.meshes.remove, half)
        new_object(on_failure, objectName, half)
        obj.data.clear_geometry()
    return {"objectName": objectName}


@tool(TARGET)
def key_twice(objectName):
    with step() as on_failure:
        obj = find(objectName)
        if obj.animation_data:
            raise Refusal("FAILED", "it is animated already")
        before = set(bpy.data.actions)
        on_failure(lambda: bpy.data.batch_remove(set(bpy.data.actions) - before))
        on_failure(obj.animation_data_clear)
        for frame in (1, 20):
            assign(on_failure, obj, "scale", (frame, 1, 1))
            obj.keyframe_insert("scale", frame=frame)
    return {"objectName": objectName}


class Odd:
    """A method decorator with no name, which also lies about its class."""

    __class__ = property(lambda self: self.claimed)
    claimed = dict

    def __get__(self, owner, kind):
        return MethodType(self, owner)

    def __call__(self, owner):
        return {}


@tool({}, off_thread=True)
def use_odd_objects():
    odd = Odd()
    return type("Host", (), {"answer": odd})().answer() if odd.claimed else None


@tool(MANY)
def hide_objects(objectNames):
    with step() as on_failure:
        for name in objectNames:
            assign(on_failure, find(name), "hide_render", True)
    return {"objectNames": objectNames}


@tool(TARGET, hints={"destructiveHint": False})
def shade_smooth(objectName):
    with step() as on_failure:
        for face in find(objectName).data.polygons:
            assign(on_failure, face, "use_smooth", True)
    return {"objectName": objectName}


@tool(TARGET, hints={"destructiveHint": False})
def put_in_props(objectName):
    with step() as on_failure:
        obj, props = find(objectName), bpy.data.collections["Props"]
        props.objects.link(obj)
        on_failure(props.objects.unlink, obj)
        bpy.context.scene.collection.objects.unlink(obj)
    return {"objectName": objectName}


@tool(MODIFIER)
def modifier_add(objectName, settings):
    with step() as on_failure:
        obj = find(objectName)
        modifier = obj.modifiers.new("Smooth", "SUBSURF")
        on_failure(obj.modifiers.remove, modifier)
        for key, value in settings.items():
            setattr(modifier, key, value)
        return {"modifierName": modifier.name, "objectName": objectName}


@tool(TARGET, hints={"destructiveHint": True})
def delete_object(objectName):
    object_mode_only()
    with step():
        obj = find(objectName)
        mesh = obj.data if obj.type == "MESH" and obj.data.users == 1 else None
        bpy.data.objects.remove(obj)
        if mesh:
            bpy.data.meshes.remove(mesh)
    return {"objectName": objectName}


def new_rig(on_failure, name):
    data = bpy.data.armatures.new(free(name))
    on_failure(bpy.data.armatures.remove, data)
    return new_object(on_failure, name, data)


def add_bones(rig, bones, connect=False):
    bpy.context.view_layer.update()
    with editing(rig) as edit_bones:
        for spec in bones:
            if spec["name"] in edit_bones or spec["head"] == spec["tail"]:
                raise Refusal("FAILED", "a bone needs a new name and a length")
            bone = edit_bones.new(spec["name"])
            bone.head, bone.tail = spec["head"], spec["tail"]
            if spec.get("parent"):
                bone.parent, bone.use_connect = edit_bones[spec["parent"]], connect


@tool(CREATE)
def create_armature(name):
    with step() as on_failure:
        return {"objectName": new_rig(on_failure, name).name}


@tool(TARGET | {"boneName": NAME, "head": VECTOR, "tail": VECTOR, "parent": NAME})
def bone_add(objectName, boneName, head, tail, parent):
    def remove():
        if boneName in rig.data.bones:
            with editing(rig) as edit_bones:
                edit_bones.remove(edit_bones[boneName])

    with step() as on_failure:
        rig = find(objectName)
        if rig.type != "ARMATURE" or boneName in rig.data.bones:
            raise Refusal("FAILED", "it needs an armature without that bone")
        if len(boneName.encode()) > 63:
            raise Refusal("FAILED", "a bone's name has at most 63 bytes")
        on_failure(remove)
        add_bones(rig, [{"name": boneName, "head": head, "tail": tail, "parent": parent}])
    return {"boneName": boneName, "objectName": objectName}


@tool(RIG)
def rig_create(name, bones):
    with step() as on_failure:
        rig = new_rig(on_failure, name)
        add_bones(rig, bones)
        return {"objectName": rig.name}
