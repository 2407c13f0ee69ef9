"""Builds the scenes that the benchmarks time: `snapshot_scenes.py FOLDER/SCENE.blend...`"""

import os
import random
import sys
from pathlib import Path

import bpy


def link(name, data):
    obj = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def spheres(number):
    """UV spheres, each with a mesh of its own."""
    bpy.ops.mesh.primitive_uv_sphere_add()
    first = bpy.context.object
    for index in range(1, number):
        mesh = first.data.copy()
        mesh.vertices[0].co.z += index / number
        link(f"Sphere{index}", mesh).location = (index % 50 * 3, index // 50 * 3, 0)


def grid(side):
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=side - 1, y_subdivisions=side - 1)
    return bpy.context.object


def rig(bones, keys=0, channels=("location",)):
    """Chains of ten bones, with `keys` keyframes on each channel of each."""
    obj = bpy.context.view_layer.objects.active = link("Rig", bpy.data.armatures.new("Rig"))
    bpy.ops.object.mode_set(mode="EDIT")
    parent = None
    for index in range(bones):
        bone = obj.data.edit_bones.new(f"Bone{index}")
        bone.head, bone.tail = (index // 10, 0, index % 10), (index // 10, 0.1, index % 10 + 1)
        bone.parent, parent = parent if index % 10 else None, bone
    bpy.ops.object.mode_set(mode="OBJECT")
    if keys:
        for bone in obj.pose.bones:
            for channel in channels:
                bone.keyframe_insert(channel, frame=1)
        chance = random.Random(0)
        for curve in obj.animation_data.action.layers[0].strips[0].channelbags[0].fcurves:
            curve.keyframe_points.add(keys - 1)
            curve.keyframe_points.foreach_set("co", [n for key in range(keys) for n in (key + 1, chance.random())])
            curve.update()
    return obj


def mixed(sphere_count, side, bones, keys):
    spheres(sphere_count)
    if side:
        grid(side)
    rig(bones, keys)


def skinned(side, bones):
    """Four weights on every vertex, and ten shape keys."""
    body = grid(side)
    body.modifiers.new("Armature", "ARMATURE").object = rig(bones)
    for index in range(bones):
        group = body.vertex_groups.new(name=f"Bone{index}")
        for offset in range(4):
            group.add(range((index + offset) % bones, side * side, bones), 0.1 + offset / 10, "REPLACE")
    for _ in range(10):
        body.shape_key_add()


def animated(bones, keys):
    rig(bones, keys, ("location", "rotation_quaternion", "scale"))


SCENES = {
    "small": lambda: mixed(10, 0, 20, keys=0),
    "medium": lambda: mixed(200, 300, 100, keys=10),
    "large": lambda: mixed(2000, 1000, 300, keys=10),
    "skinned": lambda: skinned(316, 100),
    "animated": lambda: animated(200, keys=250),
}


def build(name):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    SCENES[name]()
    bpy.context.view_layer.update()


if __name__ == "__main__":
    for file in map(Path, sys.argv[1:]):
        build(file.stem)
        file.unlink(missing_ok=True)  # Blender would keep it as a backup.
        bpy.ops.wm.save_as_mainfile(filepath=str(file.absolute()), compress=False)
    os._exit(0)  # Some Blenders crash while shutting down.
