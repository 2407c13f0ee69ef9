"""Add a tube, as a mesh."""

import bpy

from ..kit import fresh, make

SPEC = {"inputs": {"name": "str"}}


def run(undo, name):
    curve = make(undo, bpy.data.curves, fresh("object", name), "CURVE")
    curve.bevel_depth = 0.1
    points = curve.splines.new("POLY").points
    points.add(1)
    points[1].co = (0, 0, 1, 1)
    obj = make(undo, bpy.data.objects, name, curve)
    bpy.context.scene.collection.objects.link(obj)
    obj.select_set(True)
    bpy.context.view_layer.objects.active = obj
    bpy.ops.object.convert(target="MESH")
    bpy.data.curves.remove(curve)
    return {"objectName": obj.name}
