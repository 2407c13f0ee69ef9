"""Give an object a new action in which it bounces."""

import bpy

from ..kit import find, make

SPEC = {"inputs": {"objectName": "str"}}


def run(undo, objectName):
    obj, action = find("object", objectName), make(undo, bpy.data.actions, "Bounce")
    slot = action.slots.new("OBJECT", "Imported")
    bag = action.layers.new("Layer").strips.new(type="KEYFRAME").channelbags.new(slot)
    curve = bag.fcurves.new("delta_location", index=2)
    for frame, height in ((1, 0), (10, 1)):
        curve.keyframe_points.insert(frame, height)
    obj.animation_data_create().action = action
    return {"objectName": obj.name, "actionName": action.name}
