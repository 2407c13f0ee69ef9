import pytest

from .support import UP, step


def test_the_canonical_chain(client, artist):
    made = client.ok("object_create", name="Hero", type="ARMATURE")["refs"]
    assert made == {"objectName": "Hero"}
    bone = client.ok("bone_add", **made, boneName="Root", **UP)["refs"]
    assert list(bone.items()) == [("boneName", "Root"), ("objectName", "Hero")]
    socket = client.ok("socket_add", **bone, socketName="Weapon_Socket")["refs"]
    assert list(socket.items()) == [("objectName", "Weapon_Socket"), ("boneName", "Root")]
    assert artist("= D.objects['Weapon_Socket'].matrix_world.translation") == pytest.approx([0, 0, 1], abs=1e-6)
    assert artist("= history()[-3:]") == ["Create object: Hero", "Add bone: Root", "Add socket: Weapon_Socket"]


def test_bones_may_come_before_their_parents(client, artist):
    bones = [{"name": "Hand", "head": [0, 0, 1], "tail": [0, 0, 2], "parent": "Arm"}, {"name": "Arm", **UP}]
    client.ok("armature_create_with_bones", name="Hero", bones=bones)
    assert artist("= D.objects['Hero'].pose.bones['Hand'].parent.name") == "Arm"
    assert artist("= history()") == ["Artist", "Create armature: Hero"]


def test_placing_a_bone_leaves_its_mirror_twin_alone(client, artist):
    client.ok("bone_add", objectName="Rig", boneName="Hand.L", head=[1, 0, 0], tail=[2, 0, 0])
    artist("D.armatures['Rig'].use_mirror_x = True")
    client.ok("bone_add", objectName="Rig", boneName="Hand.R", head=[-5, 0, 0], tail=[-6, 0, 0])
    assert artist("= D.armatures['Rig'].bones['Hand.L'].head_local, D.armatures['Rig'].use_mirror_x") == [
        [1, 0, 0],
        True,
    ]


@pytest.mark.parametrize(
    ("code", "name", "bones"),
    [
        ("OBJECT_EXISTS", "Cube", [{"name": "A", **UP}]),
        ("BONE_PARENT_NOT_FOUND", "Hero", [{"name": "A", **UP}, {"name": "B", "parent": "Nope", **UP}]),
        ("INVALID_PARAMS", "Hero", []),
        ("INVALID_PARAMS", "Hero", [{"name": "A", **UP}, {"name": "A", **UP}]),
        ("INVALID_PARAMS", "Hero", [{"name": "A", "parent": "B", **UP}, {"name": "B", "parent": "A", **UP}]),
        ("INVALID_PARAMS", "Hero", [{"name": "A", "parent": "A", **UP}]),
    ],
)
def test_a_bad_skeleton_leaves_nothing(client, artist, code, name, bones):
    with artist.unchanged():
        client.refused(code, "armature_create_with_bones", name=name, bones=bones)


def test_a_bone_is_moved_and_reparented(client):
    client.ok("bone_update", objectName="Rig", boneName="Spine", tail=[0, 1, 3], parent="")
    client.ok("bone_update", objectName="Rig", boneName="Root", parent="Spine")
    client.refused("INVALID_PARAMS", "bone_update", objectName="Rig", boneName="Spine", parent="Root")
    bones = {bone["boneName"]: bone for bone in client.ok("object_inspect", objectName="Rig")["data"]["bones"]}
    assert (bones["Spine"]["tail"], bones["Spine"]["parent"], bones["Root"]["parent"]) == ([0, 1, 3], None, "Spine")


def test_moving_a_joint_cannot_collapse_a_connected_child(client, artist):
    artist("enter('EDIT', 'Rig'); D.armatures['Rig'].edit_bones['Spine'].use_connect = True; enter('OBJECT', 'Rig')")
    with artist.unchanged():
        client.refused("INVALID_PARAMS", "bone_update", objectName="Rig", boneName="Root", tail=[0, 0, 2])


def test_a_bone_is_deleted_only_after_its_dependents(client, artist):
    spine, root = ({"kind": "BONE", "objectName": "Rig", "boneName": name} for name in ("Spine", "Root"))
    client.ok("socket_add", objectName="Rig", boneName="Spine", socketName="Hook")
    client.ok("constraint_set", objectName="Rig", boneName="Spine", constraintName="Stop", type="LIMIT_ROTATION")
    assert "Spine" in client.refused("IN_USE", "item_delete", **root)["message"]
    assert "Hook" in client.refused("IN_USE", "item_delete", **spine)["message"]
    commands = [
        step("object_delete", objectName="Hook"),
        step("item_delete", **{**spine, "kind": "CONSTRAINT"}, constraintName="Stop"),
        step("item_delete", **spine),
        step("item_delete", **root),
    ]
    client.ok("batch", commands=commands)
    assert artist("= D.objects['Rig'].pose.bones.keys()") == []


def test_inspection_sees_bones_that_are_being_edited(client, artist):
    artist("enter('EDIT', 'Rig'); D.armatures['Rig'].edit_bones['Spine'].tail.z = 7")
    assert client.ok("object_inspect", objectName="Rig")["data"]["bones"][1]["tail"] == [0, 0, 7]


def test_a_bone_cannot_follow_itself(client, artist):
    bone = {"objectName": "Rig", "boneName": "Spine"}
    with artist.unchanged():
        client.refused("INVALID_PARAMS", "constraint_set", **bone, constraintName="C", type="TRACK_TO", target=bone)


def test_deleting_a_weighted_bone_gets_a_warning(client, artist):
    artist("D.objects['Cube'].modifiers.new('A', 'ARMATURE').object = D.objects['Rig']")
    artist("D.objects['Cube'].vertex_groups.new(name='Spine')")
    assert "has weights" in client.ok("item_delete", kind="BONE", objectName="Rig", boneName="Spine")["warnings"][0]
