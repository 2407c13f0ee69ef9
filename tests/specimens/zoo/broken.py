"""Each tool breaks one rule. `tests/harness/test_specimens.py` says which check must notice."""

import json
import threading

import bpy
from bpy import context

from .correct import (
    ANY_NAME,
    CREATE,
    MANY,
    MODIFIER,
    MOVE,
    RIG,
    TARGET,
    add_bones,
    create_empty,
    create_numbered,
    delete_object,
    list_objects,
    move_object,
    new_rig,
    rename_object,
    rig_create,
)
from .kit import NAME, VECTOR, Refusal, assign, find, free, new_object, object_mode_only, step, tool

# refs-match


@tool(CREATE)
def create_snake_key(name):
    return {"object_name": create_empty(name)["objectName"]}


@tool(CREATE)
def create_bare_key(name):
    return {"name": create_empty(name)["objectName"]}


@tool(CREATE, extra={"nextSteps": ["Try object_move."]})
def create_dead_hint(name):
    return create_empty(name)


@tool(CREATE)
def create_silent(name):
    create_empty(name)
    return {}


@tool(TARGET | {"materialName": NAME})
def paint_unlisted(objectName, materialName):
    with step() as on_failure:
        assign(on_failure, bpy.data.materials[materialName], "pass_index", len(find(objectName).name))
    return {"materialName": materialName}


# refs-resolve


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


# undo-step


@tool(CREATE)
def create_two_pushes(name):
    refs = create_empty(name)
    bpy.ops.ed.undo_push(message="Again")
    return refs


@tool(CREATE)
def create_no_push(name):
    with step(push=False) as on_failure:
        return {"objectName": new_object(on_failure, free(name)).name}


@tool(MOVE)
def move_push_first(objectName, location):
    object_mode_only()
    obj, location = find(objectName), [float(location[axis]) for axis in range(3)]
    bpy.ops.ed.undo_push(message="Move")
    obj.location = location
    return {"objectName": objectName}


@tool({})
def list_pushing():
    object_mode_only()
    bpy.ops.ed.undo_push(message="List")
    return list_objects()


@tool(TARGET)
def measure_pushing(objectName):
    object_mode_only()
    evaluated = find(objectName).evaluated_get(bpy.context.evaluated_depsgraph_get())
    evaluated.to_mesh()
    evaluated.to_mesh_clear()
    bpy.ops.ed.undo_push(message="Measure")
    return {"objectName": objectName}


@tool(CREATE | {"shape": {"enum": ["PLAIN", "FANCY"]}})
def spawn_second_choice(name, shape):
    return create_two_pushes(name) if shape == "FANCY" else create_empty(name)


@tool(CREATE)
def create_unlabelled(name):
    with step("") as on_failure:
        return {"objectName": new_object(on_failure, free(name)).name}


# rollback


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


# failure-modes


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


# snapshot: their goldens are those of move_object.


@tool(MOVE)
def move_drifted(objectName, location):
    return move_object(objectName, [location[0] + 0.001, *location[1:]])


@tool(MOVE)
def move_side_effect(objectName, location):
    with step() as on_failure:
        assign(on_failure, bpy.context.scene.render, "fps", 25)
        return move_object(objectName, location)


# envelope


@tool(CREATE, tamper=lambda result, envelope: result | {"isError": False})
def create_hidden_error(name):
    return create_empty(name)


@tool(CREATE, tamper=lambda result, envelope: result | {"_meta": {"print": "Created an object"}})
def create_noisy(name):
    return create_empty(name)


def _without_code(result, envelope):
    text = json.dumps({key: value for key, value in envelope.items() if key != "errorCode"})
    return result | {"content": [{"type": "text", "text": text}]}


@tool(CREATE, description="It gives no codes.", tamper=_without_code)
def create_codeless(name):
    return create_empty(name)


@tool(
    CREATE,
    output={"type": "object", "required": ["refs"]},
    tamper=lambda result, envelope: result | {"structuredContent": envelope},
)
def create_narrow_schema(name):
    return create_empty(name)


@tool(CREATE, extra={"data": {"size": float("nan")}})
def create_not_a_number(name):
    return create_empty(name)


@tool(TARGET | {"location": {"type": "array"}})
def move_itemless(objectName, location):
    return move_object(objectName, location)


# main-thread


@tool(TARGET, off_thread=True, hints={"readOnlyHint": True})
def inspect_off_thread(objectName):
    return {"objectName": find(objectName).name}


@tool({}, off_thread=True)
def count_off_thread():
    return {"objectNames": [obj.name for obj in bpy.data.objects]}


@tool({}, off_thread=True)
def peek_off_thread():
    return {"objectName": context.scene.objects[0].name}


@tool(TARGET)
def label_by_handing_over(objectName):
    with step():
        worker = threading.Thread(target=setattr, args=(find(objectName), "show_name", True))
        worker.start()
        worker.join()
    return {"objectName": objectName}


@tool(MOVE)
def move_in_a_worker(objectName, location):
    def decorate():
        try:
            obj.show_name = True
        except RuntimeError as error:
            errors.append(error)

    with step() as on_failure:
        obj, errors = find(objectName), []
        assign(on_failure, obj, "location", location)
        on_failure(setattr, obj, "show_name", obj.show_name)
        worker = threading.Thread(target=decorate)
        worker.start()
        worker.join()
        if errors:
            raise errors[0]
    return {"objectName": objectName}


# context


@tool(MOVE)
def move_pushing_in_edit_mode(objectName, location):
    find(objectName).location = location
    bpy.ops.ed.undo_push(message="Move")
    return {"objectName": objectName}


@tool(MOVE)
def move_leaving_the_mode(objectName, location):
    find(objectName)
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    return move_object(objectName, location)


@tool(TARGET)
def set_rotation_mode(objectName):
    obj = find(objectName)
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    with step() as on_failure:
        assign(on_failure, obj, "rotation_mode", "ZYX")
    return {"objectName": objectName}


@tool(MOVE)
def move_editing_another(objectName, location):
    refs = move_object(objectName, location)
    if bpy.context.mode == "EDIT_MESH":
        bpy.ops.object.mode_set(mode="OBJECT")
        bpy.context.object.select_set(False)
        bpy.context.view_layer.objects.active = find("Floor")
        bpy.ops.object.mode_set(mode="EDIT")
    return refs


@tool({})
def add_cube_merging():
    bpy.ops.mesh.primitive_cube_add()
    bpy.ops.ed.undo_push(message="Add cube")
    return {"objectName": bpy.context.object.name}


# annotations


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


# composite


@tool(RIG)
def rig_flat(name, bones):
    return rig_create(name, [{**bone, "parent": None} for bone in bones])


@tool(RIG)
def rig_connected(name, bones):
    with step() as on_failure:
        rig = new_rig(on_failure, name)
        add_bones(rig, bones, connect=True)
        return {"objectName": rig.name}
