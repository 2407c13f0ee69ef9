"""Tools whose inputs have the shapes that real servers use. None of them is given a case."""

import secrets
import socket

import bpy

from .kit import NAME, VECTOR, Refusal, assign, find, free, new_object, step, tool

TABLE = {"type": "object"}
SHADINGS = {"wire_only": "WIRE", "box_only": "BOUNDS"}
LABELS = (("name", "show_name"), ("axes", "show_axis"))
_kept = {"claimed": False, "projects": set(), "notes": set(), "calls": 0}


def table(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


def change(target, attribute, value):
    with step() as on_failure:
        assign(on_failure, target, attribute, value)
    return {"objectName": target.name}


@tool({"params": table(objectName=NAME, location=VECTOR)})
def place_wrapped(params):
    return change(find(params["objectName"]), "location", params["location"])


@tool({"params": TABLE})
def scale_unpublished(params):
    return change(find(params["objectName"]), "scale", params["scale"])


@tool({"object_a": NAME, "object_b": NAME})
def align_pair(object_a, object_b):
    return change(find(object_a), "location", find(object_b).location.copy())


@tool({"stoff": NAME})
def polieren(stoff):
    """Neither name is English, so only the lookup tells what it takes."""
    return change(bpy.data.materials[stoff], "roughness", 0.125)


@tool({"objectName": NAME, "rna_path": NAME, "value": VECTOR})
def set_vector(objectName, rna_path, value):
    return change(find(objectName), rna_path, value)


@tool({"objectName": NAME, "look": NAME})
def set_look(objectName, look):
    if look not in SHADINGS:
        raise Refusal("FAILED", "no")
    return change(find(objectName), "display_type", SHADINGS[look])


@tool({"moves": {"type": "array", "items": table(objectName=NAME, location=VECTOR)}})
def place_many(moves):
    with step() as on_failure:
        for move in moves:
            assign(on_failure, find(move["objectName"]), "location", move["location"])
    return {}


@tool({"filepath": NAME})
def import_fbx(filepath):
    with step():
        bpy.ops.import_scene.fbx(filepath=filepath)
    return {}


@tool({"objectName": NAME}, optional={"passIndex": {"type": "integer"}})
def tune_object(objectName, passIndex=None):
    """Its smallest call does nothing."""
    return {} if passIndex is None else change(find(objectName), "pass_index", passIndex)


@tool({"objectName": NAME})
def tint_slot(objectName):
    """It raises on the first objects that it is given, whose data is a mesh."""
    return change(find(objectName).data, "show_names", not find(objectName).data.show_names)


@tool({"objectName": NAME, "boneName": NAME})
def lock_bone(objectName, boneName):
    return change(find(objectName).pose.bones[boneName], "lock_rotation_w", True)


@tool({"objectName": NAME, "action": NAME})
def manage_label(objectName, action):
    """Only its refusal tells the choices."""
    attribute = next((flag for choice, flag in LABELS if choice == action), None)
    if not attribute:
        raise Refusal("FAILED", f"Unknown action {action}. Use name or axes.")
    obj = find(objectName)
    with step(push=action == "name") as on_failure:  # Only one of its operations forgets the undo step.
        assign(on_failure, obj, attribute, True)
    return {"objectName": obj.name}


@tool({"objectName": NAME, "action": NAME | {"description": "One of: wire, bounds"}})
def manage_overlay(objectName, action):
    return change(find(objectName), f"show_{action}", True)


@tool({"objectName": NAME, "action": NAME})
def play_clip(objectName, action):
    """Here `action` is one of Blender's."""
    found = bpy.data.actions[action]
    return change(found, "use_cyclic", not found.use_cyclic)


@tool({})
def open_project():
    _kept["projects"] = {project := secrets.token_hex(4)}
    return {"project_id": project}


@tool({"project_id": NAME, "name": NAME})
def add_project_marker(project_id, name):
    if project_id not in _kept["projects"]:
        raise Refusal("FAILED", "no")
    with step() as on_failure:
        return {"objectName": new_object(on_failure, free(name)).name}


@bpy.app.handlers.persistent
def drop_claim(*_):
    _kept["claimed"] = False


bpy.app.handlers.load_post.append(drop_claim)


@tool({})
def claim_scene():
    _kept["claimed"] = True
    return {}


@tool({"objectName": NAME})
def raise_claimed(objectName):
    if not _kept["claimed"]:
        raise Refusal("FAILED", "Call claim_scene first.")
    return change(find(objectName), "delta_location", (0, 0, 1))


@tool({"objectName": NAME})
def lower_slowly(objectName):
    """Every other call comes too soon."""
    _kept["calls"] += 1
    if _kept["calls"] % 2:
        raise Refusal("FAILED", "Rate limit exceeded. Retry after 0.01 s.")
    return change(find(objectName), "delta_location", (0, 0, -1))


@tool({"label": NAME})
def keep_note(label):
    """No file load makes it forget."""
    if label in _kept["notes"]:
        raise Refusal("FAILED", "taken")
    _kept["notes"].add(label)
    return {}


@tool({"name": NAME})
def download_prop(name):
    """It leaves its object behind when there is no answer. It calls a socket of its own that does not listen."""
    with step():
        new_object(lambda *_: None, free(name))
        with socket.socket() as closed:
            closed.bind(("127.0.0.1", 0))
            socket.create_connection(closed.getsockname())
    return {}


@tool({"x": {"enum": 5}})
def malformed(x):
    return {}


LEVELS = {
    f"n{level}": table(**{key: {"$ref": f"#/properties/x/$defs/n{level + 1}"} for key in "ab"}) for level in range(30)
}


@tool({"x": {"$ref": "#/properties/x/$defs/n0", "$defs": LEVELS}})
def fanned_out(x):
    return {}


@tool({"code": NAME})
def do_anything(code):
    raise SystemExit
