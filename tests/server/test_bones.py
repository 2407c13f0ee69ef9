import pytest

UP = {"head": [0, 0, 0], "tail": [0, 0, 1]}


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
