"""Give the vertices of a mesh object, with its modifiers applied."""

import bpy

from ..kit import find

SPEC = {"inputs": {"objectName": "str"}, "reads": True}


def run(undo, objectName):
    obj = find("object", objectName, "MESH", edit=False)
    mesh = bpy.data.meshes.new_from_object(obj.evaluated_get(bpy.context.evaluated_depsgraph_get()))
    mesh.rename(obj.data.name, mode="ALWAYS")
    vertices = [list(vertex.co) for vertex in mesh.vertices]
    bpy.data.meshes.remove(mesh)
    return {"objectName": obj.name, "data": {"vertices": vertices}}
