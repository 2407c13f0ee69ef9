"""What a snapshot reuses or takes from raw memory is what RNA would have given."""

import random
import sys

import bpy
import numpy as np
import pytest
from scene import changes, enter, leave, load, run

from blendcheck.probe.snapshots import weights
from blendcheck.probe.snapshots.capture import take
from blendcheck.probe.snapshots.scratch import scratch_data
from blendcheck.probe.snapshots.values import Ref, fields

KEYFRAME_PROPERTIES = [prop.identifier for prop in bpy.types.Keyframe.bl_rna.properties if not prop.is_readonly]


def skin():
    """A mesh that is large enough to be read from memory, with none to five weights on a vertex."""
    load("empty")
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=40, y_subdivisions=40)
    body, chance = bpy.context.object, random.Random(0)
    for _ in range(5):
        group = body.vertex_groups.new()
        for index in chance.sample(range(41 * 41), 800):
            group.add([index], chance.random(), "REPLACE")
    body.vertex_groups[0].add([7], 0.25, "REPLACE")
    return body


def test_weights_in_memory_are_those_of_rna():
    mesh = skin().data
    mesh.attributes.new("Before", "FLOAT", "POINT")
    mesh.vertices.add(3)
    for ours, theirs in zip(weights.from_memory(mesh), weights.from_rna(mesh.vertices), strict=True):
        assert len(ours) >= 4000
        assert np.array_equal(ours, theirs)


def test_a_mesh_without_weights_has_none_in_memory():
    body = skin()
    for group in body.vertex_groups:
        group.remove(range(len(body.data.vertices)))
    assert weights.from_memory(body.data) is None
    assert weights.from_memory(bpy.data.meshes.new("Empty")) is None
    assert weights.of_mesh(body.data) == {}


@pytest.mark.parametrize(
    "edit",
    [
        "next(entry for entry in grid.data.vertices[7].groups if entry.group == 0).weight = 0.5",
        "grid.vertex_groups[0].remove([7])",
        "grid.vertex_groups[0].add(range(41 * 41), 0, 'ADD')",
    ],
)
def test_a_change_of_weight_is_seen(edit):
    skin()
    before = take()
    run(edit)
    assert [change["path"].partition(".data")[0] for change in changes(before)] == ['meshes["Grid"].weights[0]']


def test_weights_read_the_same_in_edit_mode():
    skin()
    before = take()
    enter("Grid", "EDIT")
    assert [change for change in changes(before) if "weights" in change["path"]] == []
    leave()


def curve_of(length):
    load("studio")
    curve = bpy.data.actions["Slide"].layers[0].strips[0].channelbags[0].fcurves[0]
    curve.keyframe_points.add(length - len(curve.keyframe_points))
    return curve


@pytest.mark.parametrize(("length", "index"), [(2, 0), (2, 1), (40, 0), (40, 39)])
def test_each_property_of_a_keyframe_is_seen(length, index):
    key = curve_of(length).keyframe_points[index]
    for name in KEYFRAME_PROPERTIES:
        if name == "co_ui":  # It sorts the keys.
            continue
        before, old, prop = take(), getattr(key, name), key.bl_rna.properties[name]
        if prop.type == "ENUM":
            setattr(key, name, next(item.identifier for item in prop.enum_items if item.identifier != old))
        else:
            setattr(key, name, not old if prop.type == "BOOLEAN" else np.add(old, 1))
        assert any(f"keyframe_points[{index}].{name}" in change["path"] for change in changes(before)), name


def test_a_write_that_tells_blender_nothing_is_seen():
    points = curve_of(40).keyframe_points
    before = take()
    points.foreach_set("back", [2.0] * 40)
    assert [change["detail"] for change in changes(before)] == ["40 differ"]


def test_snapshots_share_what_has_not_changed():
    def keys(snapshot):
        part = snapshot.data["actions"][Ref("actions", "Slide")]
        for label in (".layers", ".strips", ".channelbags", ".fcurves"):
            items = fields(part)[label]
            part = next(iter(items.values() if isinstance(items, dict) else items))
        return fields(part)[".keyframe_points"]

    curve = curve_of(40)
    before = take()
    curve.mute = True
    after = take()
    assert keys(after) is keys(before)
    assert after.data["meshes"][Ref("meshes", "Cube")] is before.data["meshes"][Ref("meshes", "Cube")]


def test_scratch_data_is_not_freed_while_python_holds_it():
    with scratch_data() as data:
        holders = [data] * 10
    plain = object()
    plain_holders = [plain] * len(holders)
    assert sys.getrefcount(data) >= sys.getrefcount(plain) > len(plain_holders)
