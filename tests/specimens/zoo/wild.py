"""Tools written the way people write them: no envelope, and failures that are plain replies.

`tests/harness/test_unseen.py` says what must be reported of each. Those whose names end in `_ok` are correct.
"""

import json
import threading
import time
from pathlib import Path

import beside
import bpy

from .kit import NAME, Refusal, assign, find, new_object, object_mode_only, step, tool

TARGET = {"object_name": NAME}
SOURCE = "obj = bpy.data.objects[name]\nobj.show_name = True\n"


def plainly(result, envelope):
    """The handler's own answer is the whole reply, and an exception gets one that does not say what it was."""
    answer = envelope["refs"] if envelope["ok"] else "That did not work out"
    return {"content": [{"type": "text", "text": answer if isinstance(answer, str) else json.dumps(answer)}]}


def wild(inputs, **options):
    return tool(inputs, description="It does what its name says.", tamper=plainly, **options)


@wild({}, hints={"readOnlyHint": True})
def list_objects_ok():
    return {"objects": bpy.context.scene.objects.keys()}


# Work that is hard to see


@wild(TARGET)
def label_from_beside(object_name):
    with step():
        beside.show_labels(find(object_name))
    return f"Labelled {object_name}"


@wild(TARGET)
def label_from_beside_ok(object_name):
    with step():
        beside.show_name(find(object_name))
    return f"Labelled {object_name}"


@wild(TARGET)
def label_from_text(object_name):
    with step():
        exec(SOURCE + "obj.show_axis = True", {"bpy": bpy, "name": object_name, "__builtins__": {}})
    return f"Labelled {object_name}"


@wild(TARGET)
def label_from_text_ok(object_name):
    name = object_name  # noqa: F841 - the source reads it
    with step():
        exec(compile(SOURCE, "<agent>", "exec"))
    return f"Labelled {object_name}"


@wild(TARGET)
def label_from_a_thread(object_name):
    with step() as on_failure:
        obj = find(object_name)
        worker = threading.Thread(target=beside.show_name, args=(obj,))
        worker.start()
        worker.join()
        assign(on_failure, obj, "show_axis", True)
    return f"Labelled {object_name}"


@wild(TARGET)
def label_out_of_sight(object_name):
    with step() as on_failure:
        obj = find(object_name)
        assign(on_failure, obj, "show_axis", True)
        list(map(setattr, [obj], ["show_name"], [True]))
    return f"Labelled {object_name}"


@wild(TARGET)
def label_after_pushing(object_name):
    obj = find(object_name)
    object_mode_only()
    bpy.ops.ed.undo_push(message="Label")
    beside.show_labels(obj)
    return f"Labelled {object_name}"


@wild(TARGET)
def tag_forgetting_the_old_tag(object_name):
    with step() as on_failure:
        obj = find(object_name)
        obj["tag"] = "prop"
        on_failure(obj.pop, "tag")
        assign(on_failure, obj, "show_name", True)
    return f"Tagged {object_name}"


@wild(TARGET | {"weight": {"type": "number"}})
def weigh_keeping_the_new_weight(object_name, weight):
    with step() as on_failure:
        obj = find(object_name)
        if "weight" not in obj:
            on_failure(obj.pop, "weight", None)
        obj["weight"] = float(weight)
        assign(on_failure, obj, "show_name", True)
    return f"Weighed {object_name}"


# Replies


@wild(TARGET)
def paint_in_prose(object_name):
    with step(push=False) as on_failure:
        ink = bpy.data.materials.new("Ink")
        on_failure(bpy.data.materials.remove, ink)
        obj = bpy.data.objects.get(object_name) if isinstance(object_name, str) else None
        if not obj or obj.type != "MESH":
            return f"Could not paint: {object_name} is no mesh"
        obj.data.materials.append(ink)
        bpy.ops.ed.undo_push(message="Paint")
    return f"Painted {object_name}"


@wild(TARGET)
def hide_with_a_status_ok(object_name):
    if object_name not in bpy.data.objects.keys():  # noqa: SIM118 - a list takes a name of any type
        return {"status": "rejected", "reason": f"no {object_name}"}
    with step():
        find(object_name).hide_render = True
    return {"status": "done", "object_name": object_name}


@wild(TARGET)
def fit_with_an_error_ok(object_name):
    with step():
        find(object_name).scale = (2, 2, 2)
    return {"object_name": object_name, "error": 0.31}


def flagging(result, envelope):
    """A refusal is flagged as an error, and a success is the handler's own answer."""
    return plainly(result, envelope) | {"isError": not envelope["ok"]}


@tool(TARGET, description="It does what its name says.", tamper=flagging)
def label_by_a_fallback_ok(object_name):
    obj = find(object_name)
    try:
        return {"object_name": obj.fancy_label}
    except AttributeError as error:
        with step():
            obj.show_name = True
        return {"object_name": obj.name, "warning": f"Used a plain label: {error}"}


@wild(TARGET)
def set_always_refusing(object_name):
    return f"Not now, {object_name}: too many calls"


@wild({"name": NAME})
def create_misnamed(name):
    with step() as on_failure:
        return {"name": new_object(on_failure, name).name.lower()}


@wild(TARGET)
def inspect_misnaming(object_name):
    return {"parts": [{"modifier_name": f"{modifier.name}.001"} for modifier in find(object_name).modifiers]}


@wild(TARGET)
def inspect_misnaming_on_rigs(object_name):
    obj = find(object_name)
    return {"parts": [{"bone_name": f"{bone.name}.001"} for bone in getattr(obj.data, "bones", ())], "is": obj.type}


@wild(TARGET | {"parent_name": NAME})
def parent_unchecked(object_name, parent_name):
    child, parent = find(object_name), find(parent_name)
    with step() as on_failure:
        if child == parent:
            child.show_name = True
            raise Refusal("FAILED", "an object cannot be its own parent")
        assign(on_failure, child, "parent", parent)
    return f"Parented {object_name}"


@wild(TARGET)
def show_leaving_the_mode(object_name):
    obj = find(object_name)
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    with step():
        obj.show_name = True
    return "The object model now shows its name"


@wild({})
def set_overlay_ok():
    bpy.context.preferences.view.show_splash = False
    bpy.context.preferences.view.show_tooltips = False
    return "Done"


# The artist's work


@wild(TARGET)
def hide_with_a_checkpoint(object_name):
    object_mode_only()
    if object_name not in bpy.data.objects.keys():  # noqa: SIM118
        bpy.ops.ed.undo_push(message="Checkpoint")
        bpy.ops.ed.undo()
        raise Refusal("FAILED", "no such object")
    with step():
        find(object_name).hide_render = True
    return f"Hid {object_name}"


@wild(TARGET)
def label_restoring_from_a_copy(object_name):
    object_mode_only()
    obj = find(object_name)
    if obj.type != "MESH":
        raise Refusal("FAILED", "it needs a mesh")
    spare, name = obj.copy(), obj.name
    try:
        beside.show_labels(obj)
    except RuntimeError:
        obj.user_remap(spare)
        bpy.data.batch_remove([obj])
        spare.name = name
        raise
    bpy.data.objects.remove(spare)
    bpy.ops.ed.undo_push(message="Label")
    return f"Labelled {object_name}"


@wild(TARGET)
def key_after_pushing(object_name):
    obj = find(object_name)
    object_mode_only()
    bpy.ops.ed.undo_push(message="Key")
    obj.keyframe_insert("location", frame=5)
    return f"Keyed {object_name}"


@wild({})
def delete_with_an_unlucky_undo_ok():
    """The handler stands in for Blender, whose undo now and then drops a pointer to what it brings back."""

    def drop(*_):
        bpy.app.handlers.undo_post.remove(drop)
        bpy.context.scene.camera = None

    object_mode_only()
    if not bpy.context.scene.camera:
        raise Refusal("FAILED", "there is no camera")
    bpy.data.objects.remove(bpy.context.scene.camera)
    bpy.ops.ed.undo_push(message="Delete")
    bpy.app.handlers.undo_post[:] = [drop]
    return "Deleted the camera"


def export(file):
    scene = bpy.context.scene
    scene.frame_set(scene.frame_current)
    file.write(" ".join(scene.objects.keys()))


@wild({"filepath": NAME})
def export_in_place(filepath):
    with Path(filepath).open("w") as file:
        export(file)
    return "Exported"


@wild({"filepath": NAME})
def export_ok(filepath):
    draft = Path(f"{filepath}.part")
    with draft.open("w") as file:
        export(file)
    draft.replace(filepath)
    return "Exported"


# Timers, and what the add-on does when idle


@wild(TARGET)
def label_later_ok(object_name):
    def finish():
        with step():
            find(object_name).show_name = True
        return {"done": True}

    find(object_name)
    bpy.app.timers.register(finish, first_interval=3)
    return f"Will label {object_name}"


@wild(TARGET, hints={"readOnlyHint": True})
def inspect_with_a_status_ok(object_name):
    bpy.context.scene.zoo_status = f"inspected {object_name} at {time.time()}"
    return {"type": find(object_name).type}


def heartbeat():
    bpy.context.scene.zoo_heartbeat = str(time.time())
    return 1.05


bpy.types.Scene.zoo_status = bpy.props.StringProperty()
bpy.types.Scene.zoo_heartbeat = bpy.props.StringProperty()
bpy.app.timers.register(heartbeat, first_interval=1.05, persistent=True)
