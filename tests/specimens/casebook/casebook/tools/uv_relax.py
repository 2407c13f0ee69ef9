"""Lay a mesh object's UV map out anew."""

import bpy

from ..kit import Refusal, find, focus

SPEC = {"inputs": {"objectName": "str"}}


def run(undo, objectName):
    obj = find("object", objectName, "MESH")
    if not obj.visible_get():
        raise Refusal("FAILED", "Show the object first.")
    focus(obj)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.uv.smart_project()
    bpy.ops.object.mode_set(mode="OBJECT")
    return {"objectName": obj.name}
