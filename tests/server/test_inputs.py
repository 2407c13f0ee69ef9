"""Inputs that Blender accepts and then gets quietly wrong."""

import pytest

from .support import FIXTURES, UP, step


def test_a_name_that_exists_is_refused(client, artist):
    with artist.unchanged():
        client.refused("OBJECT_EXISTS", "object_create", name="Cube", type="EMPTY")
        client.refused("OBJECT_EXISTS", "object_update", objectName="Floor", newName="Cube")
        client.refused("OBJECT_EXISTS", "socket_add", objectName="Rig", boneName="Root", socketName="Cube")
        client.refused("BONE_EXISTS", "bone_add", objectName="Rig", boneName="Root", **UP)
        client.refused("MATERIAL_EXISTS", "material_create", name="Paint")
        client.refused("WRONG_TYPE", "modifier_set", objectName="Cube", modifierName="Bevel", type="ARRAY")


@pytest.mark.parametrize("name", ["", "a\0b", "\ud800", "a\udfff"], ids=ascii)
def test_a_name_that_blender_cannot_store(client, artist, name):
    with artist.unchanged():
        assert "name" in client.refused("INVALID_PARAMS", "object_create", name=name, type="EMPTY")["message"]
        client.refused("INVALID_PARAMS", "object_delete", objectName=name)


def test_a_name_that_blender_would_cut(client):
    long = "骨" * 22
    for tool, arguments in [
        ("bone_add", {"objectName": "Rig", "boneName": long, **UP}),
        ("modifier_set", {"objectName": "Cube", "modifierName": long, "type": "ARRAY"}),
        ("collection_move", {"objectNames": [], "collectionName": long}),
        ("action_set", {"objectName": "Cube", "actionName": long, "keys": [{"frame": 1, "scale": [1, 1, 1]}]}),
    ]:
        assert "63 bytes" in client.refused("INVALID_PARAMS", tool, **arguments)["message"]
    assert client.ok("bone_add", objectName="Rig", boneName=long[1:], **UP)["refs"]["boneName"] == long[1:]


@pytest.mark.parametrize("name", ['say "hi"', "back\\slash\\", "\\ud800 🦴", 'a"].b["c'], ids=ascii)
def test_quotes_and_backslashes_work(client, artist, name):
    bone = client.ok("bone_add", objectName="Rig", boneName=name, **UP)["refs"]
    keys = [{"frame": 1, "boneName": name, "location": [2, 0, 0]}]
    client.ok("action_set", objectName="Rig", actionName=name, keys=keys)
    client.ok("bone_rename_with_refs", **bone, newName=name + name)
    assert (
        artist(
            f"pose = D.objects['Rig'].pose.bones[{name + name!r}]; pose.location.x = 0\n"
            "C.scene.frame_set(2)\n= pose.location.x"
        )
        == 2
    )


@pytest.mark.parametrize(
    "tail", [[1, 0, 0], [1 + 1e-9, 0, 0], [float("nan"), 0, 0], [1e39, 0, 0], [True, 0, 1], [0, 1]]
)
def test_a_bone_that_blender_would_stretch_or_clamp(client, tail):
    client.refused("INVALID_PARAMS", "bone_add", objectName="Rig", boneName="Bad", head=[1, 0, 0], tail=tail)


def test_length_is_judged_in_32_bit_floats(client):
    client.refused(
        "INVALID_PARAMS", "bone_add", objectName="Rig", boneName="B", head=[5e5, 0, 0], tail=[5e5 + 0.001, 0, 0]
    )


@pytest.mark.parametrize(
    "settings",
    [
        {"levels": -5},
        {"levels": 11},
        {"levels": "high"},
        {"levels": 1.5},
        {"uv_smooth": "NOPE"},
        {"nope": 1},
        {"name": "X"},
    ],
)
def test_a_setting_that_blender_would_clamp_or_ignore(client, artist, settings):
    artist.load("studio")
    with artist.unchanged():
        for name in ("Subdivision", "New"):
            arguments = {"modifierName": name, "type": "SUBSURF", "settings": {"quality": 2, **settings}}
            client.refused("INVALID_PARAMS", "modifier_set", objectName="Cube", **arguments)


def test_a_float_out_of_range_is_not_clamped(client):
    client.refused("INVALID_PARAMS", "modifier_set", objectName="Cube", modifierName="Bevel", settings={"width": -1})


def test_an_unknown_parent_bone_and_a_modifier_on_an_empty(client, artist):
    with artist.unchanged():
        client.refused("BONE_NOT_FOUND", "socket_add", objectName="Rig", boneName="Nope", socketName="S")
        client.refused(
            "BONE_NOT_FOUND", "object_update", objectName="Cube", parent={"objectName": "Rig", "boneName": "No"}
        )
        client.refused("WRONG_TYPE", "modifier_set", objectName="Target", modifierName="M", type="BEVEL")
        cutter = {"objectName": "Target"}
        client.refused("WRONG_TYPE", "modifier_set", objectName="Cube", modifierName="M", type="BOOLEAN", target=cutter)


def test_linked_data_is_not_edited(client, artist):
    artist.load("empty")
    artist(f"""
        with D.libraries.load({str(FIXTURES / "stage.blend")!r}, link=True) as (source, linked):
            linked.objects = ['Cube', 'Rig']
        for obj in [*linked.objects, D.objects.new('Local', linked.objects[0].data)]:
            C.scene.collection.objects.link(obj)
    """)
    with artist.unchanged():
        for tool, arguments in [
            ("object_update", {"objectName": "Cube", "location": [1, 1, 1]}),
            ("object_delete", {"objectName": "Cube"}),
            ("bone_add", {"objectName": "Rig", "boneName": "Tip", **UP}),
            ("bone_update", {"objectName": "Rig", "boneName": "Root", **UP}),
            ("bone_rename_with_refs", {"objectName": "Rig", "boneName": "Root", "newName": "Hips"}),
            ("mesh_skin", {"objectName": "Local", "rig": {"objectName": "Rig"}}),
            ("material_assign", {"objectName": "Local", "materialName": "Paint"}),
            ("node_set", {"materialName": "Paint", "inputs": {"Metallic": 1}}),
            ("modifier_set", {"objectName": "Cube", "modifierName": "Bevel"}),
            ("constraint_set", {"objectName": "Cube", "constraintName": "C", "type": "TRACK_TO"}),
            ("action_set", {"objectName": "Cube", "actionName": "A"}),
            ("item_delete", {"kind": "MATERIAL", "materialName": "Paint"}),
        ]:
            client.refused("LINKED_DATA", tool, **arguments)


def test_a_material_on_shared_mesh_data_warns(client, artist):
    assert "warnings" not in client.ok("material_assign", objectName="Floor", materialName="Paint")
    artist("C.scene.collection.objects.link(D.objects.new('Twin', D.meshes['Floor']))")
    assert "shares" in client.ok("material_assign", objectName="Floor", materialName="Paint", slot=1)["warnings"][0]


def test_a_cube_added_in_edit_mode_is_a_new_object(client, artist):
    artist("enter('EDIT', 'Cube', 'Floor'); D.objects['Floor'].select_set(False)")
    client.ok("object_create", name="Crate", type="CUBE")
    state = "C.mode, sorted(o.name for o in C.objects_in_mode), [o.name for o in C.selected_objects]"
    assert artist(f"= {state}") == ["EDIT_MESH", ["Cube", "Floor"], ["Cube"]]
    assert artist("= len(D.meshes['Cube'].vertices), len(D.meshes['Crate'].vertices)") == [8, 8]


def test_a_hidden_rig_is_edited_and_a_selected_one_is_not(client, artist):
    artist.load("rig")
    artist("enter('OBJECT', 'Other'); D.objects['Rig'].hide_set(True); D.objects['Rig'].hide_viewport = True; mark()")
    client.ok("bone_add", objectName="Rig", boneName="Tail", **UP)
    changes = artist("= changes()")
    assert changes
    assert [line for line in changes if '["Tail"]' not in line] == []


def test_an_action_whose_slot_has_another_name_plays(client, artist):
    client.ok("action_set", objectName="Target", actionName="Rise", keys=[{"frame": 1, "location": [0, 0, 9]}])
    client.ok("action_set", objectName="Floor", actionName="Rise")
    assert client.ok("object_inspect", objectName="Floor")["data"]["worldLocation"] == [0, 0, 9]
    reply = client.ok("action_set", objectName="Floor", actionName="Rise", keys=[{"frame": 1, "scale": [2, 2, 2]}])
    assert "Target" in reply["warnings"][0]


def test_keys_for_a_second_object_do_not_move_the_first(client):
    for name, height in (("Target", 9), ("Floor", 4)):
        client.ok("action_set", objectName=name, actionName="Rise", keys=[{"frame": 1, "location": [0, 0, height]}])
    assert [client.ok("object_inspect", objectName=name)["data"]["location"][2] for name in ("Target", "Floor")] == [
        9,
        4,
    ]


def test_a_renamed_principled_node_is_found(client, artist):
    artist("shader = D.materials['Paint'].node_tree.nodes['Principled BSDF']; shader.name = 'Haupt'")
    assert client.ok("node_set", materialName="Paint", inputs={"Metallic": 1})["refs"]["nodeName"] == "Haupt"
    assert artist("= shader.inputs['Metallic'].default_value") == 1


def test_lists_and_objects_sent_as_json_strings(client, artist):
    client.ok("object_create", name="A", type="EMPTY", location="[1,2,3]")
    client.ok("batch", commands='[{"command": "object_update", "params": {"objectName": "A", "scale": "[2,2,2]"}}]')
    client.ok("batch", commands=[{"command": "object_update", "params": '{"objectName": "A", "rotation": [1,0,0]}'}])
    assert artist("= [getattr(D.objects['A'], key) for key in ('location', 'scale', 'rotation_euler')]") == [
        [1, 2, 3],
        [2, 2, 2],
        [1, 0, 0],
    ]


@pytest.mark.parametrize("mode", ["XYZ", "ZXY", "QUATERNION", "AXIS_ANGLE"])
def test_a_rotation_takes_effect_in_every_rotation_mode(client, artist, mode):
    artist(f"D.objects['Cube'].rotation_mode = {mode!r}")
    client.ok("object_update", objectName="Cube", rotation=[0.1, 0.2, 0.3])
    assert artist("= D.objects['Cube'].matrix_world.to_euler()") == pytest.approx([0.1, 0.2, 0.3], abs=1e-5)


def test_loops_are_refused(client, artist):
    client.ok("object_update", objectName="Cube", parent={"objectName": "Floor"})
    math = {"materialName": "Paint", "type": "MATH"}
    client.ok("node_set", **math, nodeName="A")
    client.ok("node_set", **math, nodeName="B", connect={"nodeName": "A", "input": "Value_001"})
    with artist.unchanged():
        client.refused("INVALID_PARAMS", "object_update", objectName="Floor", parent={"objectName": "Cube"})
        for receiver in "AB":
            client.refused(
                "INVALID_PARAMS", "node_set", **math, nodeName="A", connect={"nodeName": receiver, "input": "Value"}
            )


def test_limits_are_refused_with_their_size(client):
    nested = []
    for _ in range(40):
        nested = [nested]
    assert "32" in client.refused("INVALID_PARAMS", "batch", commands=nested)["message"]
    assert "5000" in client.refused("INVALID_PARAMS", "batch", commands=[step("object_list")] * 5001)["message"]
    assert "4194304" in client.refused("INVALID_PARAMS", "object_create", name="x" * 5_000_000)["message"]
