"""Delete a mesh object and its mesh."""

import bpy

from ..kit import find

SPEC = {"inputs": {"objectName": "str"}}


def run(undo, objectName):
    obj = find("object", objectName, "MESH")
    name, mesh = obj.name, obj.data
    bpy.data.objects.remove(obj)
    if not mesh.users:
        bpy.data.meshes.remove(mesh)
    return {"objectName": name}
