"""Measure a mesh object's surface, with its scale."""

import bpy

from ..kit import find

SPEC = {"inputs": {"objectName": "str"}, "reads": True}


def run(undo, objectName):
    obj = find("object", objectName, "MESH", edit=False)
    copy = obj.copy()
    if obj.data.users == 2:
        copy.data = obj.data.copy()
    undo(bpy.data.objects.remove, copy)
    bpy.context.scene.collection.objects.link(copy)
    with bpy.context.temp_override(active_object=copy, selected_editable_objects=[copy]):
        bpy.ops.object.transform_apply(location=False)
    area = sum(face.area for face in copy.data.polygons)
    bpy.data.batch_remove([copy, copy.data])
    return {"objectName": obj.name, "data": {"area": area}}
