"""Bake a mesh object's ambient occlusion into a new colour attribute."""

import bpy

from ..kit import Refusal, find, focus, put, selection

SPEC = {"inputs": {"objectName": "str"}}


def run(undo, objectName):
    obj, render = find("object", objectName, "MESH"), bpy.context.scene.render
    if not obj.visible_get():
        raise Refusal("FAILED", "Show the object first.")
    restore = selection()
    engine = render.engine
    put(undo, render, "engine", "CYCLES")
    colors = obj.data.color_attributes
    colors.active_color = colors.new("Shadow", "BYTE_COLOR", "CORNER")
    focus(obj)
    bpy.ops.object.bake(type="AO", target="VERTEX_COLORS")
    restore()
    render.engine = engine
    return {"objectName": obj.name}
