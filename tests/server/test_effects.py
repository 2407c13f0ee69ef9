"""A call that succeeds did what it was asked, and says what else it affected."""

import pytest

from .support import UP, step

CUBE, PAINT, SPINE = {"objectName": "Cube"}, {"materialName": "Paint"}, {"objectName": "Rig", "boneName": "Spine"}
BEVEL = {**CUBE, "modifierName": "Bevel"}
SHADER = "D.materials['Paint'].node_tree.nodes['Principled BSDF']"


@pytest.mark.parametrize(
    "call",
    [
        step("node_set", **PAINT, inputs={"Roughness": 5}),
        step("node_set", **PAINT, inputs={"IOR": 0.5}),
        step("node_set", **PAINT, inputs={"Emission Strength": -1}),
        step("node_set", **PAINT, inputs={"Base Color": [255, 0, 0]}),
        step("node_set", **PAINT, inputs={"Subsurface Radius": [1, -1, 1]}),
        step("node_set", **PAINT, inputs={"Normal": [0, 0, 1]}),
        step("node_set", **PAINT, nodeName="Noise", type="TEX_NOISE", inputs={"Detail": 16}),
        step("modifier_set", **CUBE, modifierName="Shell", type="SOLIDIFY", settings={"offset": 5}),
        step("modifier_set", **BEVEL, settings={"width": 0.2, "width_pct": 30}),
        step("modifier_set", **BEVEL, settings={"vertex_group": "Nope"}),
        step("action_set", **CUBE, actionName="A", keys=[{"frame": 1, "scale": [size] * 3} for size in (1, 2)]),
    ],
    ids=str,
)
def test_a_value_that_would_not_hold_is_refused(client, artist, call):
    with artist.unchanged():
        client.refused("INVALID_PARAMS", call["command"], **call["params"])


def test_the_ends_of_a_slider_are_accepted(client):
    client.ok("node_set", **PAINT, inputs={"Roughness": 1, "IOR": 1, "Emission Strength": 50_000})
    client.ok("modifier_set", **CUBE, modifierName="Twist", type="SIMPLE_DEFORM", settings={"angle": 6.28319})


def test_a_value_that_animation_would_override_is_refused(client, artist):
    artist(f"""
        cube = D.objects['Cube']
        cube.keyframe_insert('location', index=0); cube.driver_add('scale', 2).driver.expression = '1'
        cube.modifiers['Bevel'].keyframe_insert('width'); {SHADER}.inputs['Metallic'].keyframe_insert('default_value')
        floor = D.objects['Floor']; floor.keyframe_insert('location'); played = floor.animation_data
        played.nla_tracks.new().strips.new('Strip', 1, played.action); played.action = None
        enter('EDIT', 'Rig'); D.armatures['Rig'].edit_bones['Spine'].use_connect = True; enter('OBJECT', 'Rig')
    """)
    with artist.unchanged():
        for call in [
            step("object_update", **CUBE, location=[1, 2, 3]),
            step("object_update", objectName="Floor", location=[1, 2, 3]),
            step("object_update", **CUBE, scale=[2, 2, 2]),
            step("modifier_set", **BEVEL, settings={"width": 0.5}),
            step("node_set", **PAINT, inputs={"Metallic": 1}),
            step("action_set", **CUBE, actionName="A", keys=[{"frame": 1, "scale": [2, 2, 2]}]),
            step(
                "action_set",
                objectName="Rig",
                actionName="A",
                keys=[{"frame": 1, "boneName": "Spine", "location": [1, 0, 0]}],
            ),
        ]:
            client.refused("INVALID_PARAMS", call["command"], **call["params"])
    client.ok("object_update", **CUBE, location=[3, 5, 5], scale=[2, 2, 1])


@pytest.mark.parametrize(
    "calls",
    [
        [step("object_delete", objectName=name) for name in ("Cube", "Floor", "Ball")],
        [step("item_delete", kind="MATERIAL", **PAINT)],
        [step("item_delete", kind="NODE", **PAINT, nodeName="Image Texture")],
        [step("item_delete", kind="MODIFIER", objectName="Floor", modifierName="GeometryNodes")],
    ],
    ids=["objects", "material", "node", "modifier"],
)
def test_a_deletion_leaves_nothing_that_a_save_would_drop(client, artist, calls):
    unused = "= [item.name for item in D.user_map() if not item.users]"
    artist.load("studio")
    artist("D.actions['Slide'].use_fake_user = False")
    before = artist(unused)
    client.ok("batch", commands=calls)
    assert artist(unused) == before


@pytest.mark.parametrize(
    ("setup", "call", "mention"),
    [
        ("", step("object_delete", objectName="Rig"), "Gaze"),
        ("", step("item_delete", kind="ACTION", actionName="Walk"), "Rig"),
        ("", step("item_delete", kind="BONE", objectName="Other", boneName="Spine"), "location"),
        (
            "t = D.shape_keys[0].animation_data.drivers[0].driver.variables[0].targets[0]\n"
            "t.id, t.data_path = D.objects['Body'], 'modifiers[\"Smooth\"].factor'",
            step("item_delete", kind="MODIFIER", objectName="Body", modifierName="Smooth"),
            "A driver on 'Key' reads 'Smooth'",
        ),
        ("", step("mesh_skin", objectName="Body", rig={"objectName": "Other"}), "no longer follows 'Rig'"),
        ("", step("object_update", objectName="Gaze", rotation=[1, 0, 0]), "Track To"),
        ("D.objects.new('Twin', D.armatures['Rig'])", step("bone_add", objectName="Rig", boneName="B", **UP), "shares"),
        ("D.objects.new('Twin', D.armatures['Rig'])", step("bone_update", **SPINE, tail=[1, 1, 1]), "shares"),
    ],
    ids=["target", "action", "channel", "driver", "rebound", "constrained", "shared-add", "shared-update"],
)
def test_what_else_a_call_affects_is_in_its_warnings(client, artist, setup, call, mention):
    artist.load("rig")
    artist(setup)
    assert mention in " ".join(client.ok(call["command"], **call["params"]).get("warnings", ()))


def test_the_first_call_after_a_revert_can_be_undone(client, artist):
    artist("bpy.ops.wm.revert_mainfile()")
    client.ok("object_create", name="Crate", type="CUBE")
    client.ok("undo")
    assert "Crate" not in client.names()
