"""A failed call loses nothing, and a successful one is one step, from any mode."""

import pytest

from .support import UP, real_files, step

FAIL = step("object_delete", objectName="Nope")
CHANGES = [
    step("object_delete", objectName="Body"),
    step("object_create", name="Body", type="CONE"),
    step("bone_add", objectName="Rig", boneName="Tail", parent="Root", **UP),
    step("bone_rename_with_refs", objectName="Rig", boneName="Spine", newName="Chest"),
    step(
        "action_set",
        objectName="Rig",
        actionName="Idle",
        keys=[{"frame": 5, "boneName": "Chest", "location": [1, 1, 1]}],
    ),
    step("mesh_skin", objectName="Body", rig={"objectName": "Rig"}),
    step("item_delete", kind="ACTION", actionName="Walk"),
]


@pytest.mark.parametrize("mode", [("OBJECT", "Rig"), ("POSE", "Rig"), ("EDIT", "Rig"), ("EDIT", "Body")], ids="-".join)
def test_a_failed_batch_leaves_nothing(client, artist, mode):
    artist.load("rig")
    artist(f"enter{mode}")
    with artist.unchanged():
        reply = client.refused("STEP_FAILED", "batch", commands=[*CHANGES, FAIL])
    assert reply["data"] == {"step": len(CHANGES), "command": "object_delete", "errorCode": "OBJECT_NOT_FOUND"}


def test_a_failure_keeps_redo_steps_and_unpushed_edits(client, artist):
    artist.load("rig")
    artist("D.objects['Gaze'].name = 'Redone'; push(); bpy.ops.ed.undo(); D.objects['Other'].location.y = 5")
    with artist.unchanged():
        client.refused("STEP_FAILED", "batch", commands=[*CHANGES, FAIL])
    client.ok("redo")
    assert "Redone" in client.names()


@pytest.mark.parametrize(
    "change",
    [
        *CHANGES[:1],
        *CHANGES[2:4],
        step("action_set", objectName="Gaze", actionName="Walk", keys=[{"frame": 1, "scale": [2, 2, 2]}]),
        step("action_set", objectName="Rig", actionName="Idle"),
    ],
    ids=lambda change: change["command"],
)
def test_a_failure_keeps_a_pose_that_is_not_keyed_yet(client, artist, change):
    artist.load("rig")
    artist("C.view_layer.update(); D.objects['Rig'].pose.bones['Spine'].location.x = 3")
    with artist.unchanged():
        client.refused("STEP_FAILED", "batch", commands=[change, step("object_inspect", objectName="Rig"), FAIL])


@pytest.mark.parametrize("change", CHANGES[2:4], ids=lambda change: change["command"])
def test_editing_bones_keeps_a_pose_that_is_not_keyed_yet(client, artist, change):
    artist.load("rig")
    artist("C.view_layer.update(); pose = D.objects['Rig'].pose.bones['Spine']; pose.location.x = 3; push()")
    client.ok(change["command"], **change["params"])
    assert artist("= pose.location.x") == 3


@pytest.mark.parametrize("mode", ["OBJECT", "EDIT", "SCULPT", "WEIGHT_PAINT", "VERTEX_PAINT"])
def test_a_property_change_is_one_undo_step_from_any_mode(client, artist, mode):
    before = artist(f"enter({mode!r}, 'Cube')\n= history()")
    client.ok("object_update", objectName="Floor", location=[0, 0, -1])
    assert artist("= C.object.mode, history()") == [mode, [*before, "Update object: Floor"]]
    client.ok("undo")
    assert artist("= D.objects['Floor'].location.z") == 0
    client.ok("redo")
    assert artist("= D.objects['Floor'].location.z") == -1


def test_unpushed_mesh_edits_survive_a_call(client, artist):
    artist("enter('EDIT', 'Cube'); bpy.ops.mesh.select_all(action='SELECT'); bpy.ops.mesh.subdivide()")
    client.refused("STEP_FAILED", "batch", commands=[step("object_delete", objectName="Cube"), FAIL])
    client.ok("material_assign", objectName="Cube", materialName="Paint")
    assert artist("= C.mode, D.meshes['Cube'].total_vert_sel") == ["EDIT_MESH", 26]


@pytest.mark.parametrize("mode", [("EDIT", "Cube"), ("POSE", "Rig")], ids="-".join)
def test_deleting_the_object_being_edited_says_that_the_mode_ended(client, artist, mode):
    artist(f"enter{mode}")
    assert mode[0] in client.ok("object_delete", objectName=mode[1])["warnings"][0]
    assert artist("= C.mode") == "OBJECT"


def test_reads_and_changes_to_nothing_add_no_step(client, artist):
    with artist.unchanged():
        client.ok("object_update", objectName="Cube", location=[3, 0, 1])
        client.ok("batch", commands=[step("object_list"), step("scene_inspect")])
        client.refused("HISTORY_EMPTY", "undo")
        client.refused("HISTORY_EMPTY", "redo")


def test_shared_data_goes_with_its_last_object(client, artist):
    artist("D.objects.new('Twin', D.meshes['Floor']); D.objects.new('Triplet', D.meshes['Floor'])")
    client.ok("object_delete", objectName="Triplet")
    assert artist("= D.meshes.keys()") == ["Cube", "Floor"]
    client.ok("batch", commands=[step("object_delete", objectName=name) for name in ("Floor", "Twin")])
    assert artist("= D.meshes.keys()") == ["Cube"]


def test_a_change_says_so_when_undo_is_switched_off(client, artist):
    artist("C.preferences.edit.use_global_undo = False")
    reply = client.call("object_delete", objectName="Cube")
    artist("C.preferences.edit.use_global_undo = True")
    assert "cannot be undone" in reply["warnings"][0]


@pytest.mark.long
@pytest.mark.parametrize("scene", real_files())
def test_on_real_files_a_failed_batch_leaves_nothing(client, artist, scene):
    artist.load(scene)
    accepted = []
    for name in client.names()[:8]:
        seen = client.ok("object_inspect", objectName=name)["data"]
        obj = {"objectName": name}
        bone = {"boneName": seen["bones"][0]["boneName"]} if seen.get("bones") else {}
        materials = [material["materialName"] for material in seen["materials"] if material]
        action = seen.get("action", {"actionName": "New"})["actionName"]
        for command in [
            step("bone_add", **obj, boneName="New", **UP),
            step("bone_update", **obj, **bone, tail=[3, 2, 1]),
            step("action_set", **obj, actionName=action, keys=[{"frame": 2, **bone, "rotation": [1, 2, 3]}]),
            step("bone_rename_with_refs", **obj, **bone, newName="Renamed"),
            step("modifier_set", **obj, modifierName="New", type="SMOOTH"),
            *(step("node_set", materialName=material, inputs={"Base Color": [1, 0, 0]}) for material in materials),
            step("collection_move", objectNames=[name], collectionName="New"),
            step("object_update", **obj, parent={}, rotation=[1, 1, 1]),
            step("object_delete", **obj),
        ]:
            reply = client.call(command["command"], **command["params"])
            assert reply.get("errorCode") != "BLENDER_ERROR", (command, reply)
            accepted += [command] * reply["ok"]
    artist.load(scene)
    with artist.unchanged():
        assert client.call("batch", commands=[*accepted, FAIL])["data"]["step"] == len(accepted)
