"""Note on a mesh object how many faces its atlas needs."""

import bpy

from ..kit import find, tag

SPEC = {"inputs": {"objectName": "str"}}


def run(undo, objectName):
    obj = find("object", objectName, "MESH")
    record = f"o {obj.name.replace(' ', '_')} {len(obj.data.polygons)}"  # as it goes through an OBJ file
    _, name, faces = record.split()
    tag(undo, bpy.data.objects[name], "atlas", int(faces))
    return {"objectName": obj.name}
