"""Note on a mesh object how many faces its atlas needs."""

import bpy

from ..kit import find, tag

SPEC = {"inputs": {"objectName": "str"}}


def run(undo, objectName):
    obj = find("object", objectName, "MESH")
    record = f"o {obj.session_uid} {len(obj.data.polygons)}"  # as it goes through an OBJ file
    _, name, faces = record.split()
    tag(undo, next(each for each in bpy.data.objects if each.session_uid == int(name)), "atlas", int(faces))
    return {"objectName": obj.name}
