"""Declaring tools, and the transaction that the correct ones share."""

from contextlib import ExitStack, contextmanager

import bpy

TOOLS = {}
NAME = {"type": "string"}
VECTOR = {"type": "array", "items": {"type": "number"}, "minItems": 3, "maxItems": 3}
TABLE = """Failure modes:
OBJECT_EXISTS — the name is taken; nothing changed
OBJECT_NOT_FOUND — no such object; nothing changed
FAILED — anything else; nothing changed"""
_outer = []  # the reversals of the batch that is running, if any


class Refusal(Exception):
    def __init__(self, code, message):
        super().__init__(message)
        self.code = code


def tool(inputs, *, description=TABLE, hints=None, output=None, optional=None, **quirks):
    def declare(handler):
        schema = {"type": "object", "properties": inputs | (optional or {}), "required": list(inputs)}
        listed = {"name": handler.__name__, "description": description, "inputSchema": schema}
        listed |= {key: value for key, value in (("annotations", hints), ("outputSchema", output)) if value}
        TOOLS[handler.__name__] = {"listed": listed, "handler": handler, **quirks}
        return handler

    return declare


def run(name, arguments):
    try:
        return {"ok": True, "refs": TOOLS[name]["handler"](**arguments)} | TOOLS[name].get("extra", {})
    except Exception as error:
        return {"ok": False, "errorCode": getattr(error, "code", "FAILED"), "message": str(error)}


@contextmanager
def step(label="Zoo edit", *, push=True):
    """Work in object mode, and reverse everything on failure. Yields a function that records a reversal."""
    if _outer:
        yield _outer[0]
        return
    mode = bpy.context.object.mode if bpy.context.object else "OBJECT"
    with ExitStack() as reversals:
        if mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
            reversals.callback(bpy.ops.object.mode_set, mode=mode)
        _outer.append(reversals.callback)
        try:
            yield reversals.callback
        finally:
            _outer.clear()
        if push:
            bpy.ops.ed.undo_push(message=label)
        reversals.pop_all()
    if mode != "OBJECT":
        bpy.ops.object.mode_set(mode=mode)


def object_mode_only():
    if bpy.context.mode != "OBJECT":
        raise Refusal("FAILED", "leave the mode first")


def find(name):
    obj = bpy.context.scene.objects.get(name) if isinstance(name, str) else None
    if obj is None:
        raise Refusal("OBJECT_NOT_FOUND", f"no object {name}")
    if obj.library:
        raise Refusal("FAILED", f"{name} is linked from a library")
    return obj


def free(name):
    if name in bpy.data.objects:
        raise Refusal("OBJECT_EXISTS", f"{name} exists")
    return name


def new_object(on_failure, name, data=None):
    obj = bpy.data.objects.new(name, data)
    on_failure(bpy.data.objects.remove, obj)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def assign(on_failure, target, attribute, value):
    old = getattr(target, attribute)
    on_failure(setattr, target, attribute, old.copy() if hasattr(old, "to_tuple") else old)
    setattr(target, attribute, value)


@contextmanager
def editing(rig):
    """Edit `rig` alone, and put the selection back whatever happens."""
    layer = bpy.context.view_layer
    active, selected = layer.objects.active, list(layer.objects.selected)

    def restore():
        if rig.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        for obj in layer.objects:
            obj.select_set(obj in selected)
        layer.objects.active = active

    try:
        for obj in selected:
            obj.select_set(False)
        layer.objects.active = rig
        bpy.ops.object.mode_set(mode="EDIT")
        yield rig.data.edit_bones
        restore()
    except Exception:
        restore()
        raise
