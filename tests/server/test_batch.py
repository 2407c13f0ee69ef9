import random

import pytest

from .support import UP, step


def test_steps_pass_names_forward_at_any_depth(client, artist):
    commands = [
        step("object_create", name="Hero", type="ARMATURE"),
        step("bone_add", objectName={"$step": 0}, boneName="Root", **UP),
        step("bone_add", objectName={"$step": 1}, boneName="Tip", parent={"$step": 1}, **UP),
        step("object_update", objectName="Cube", parent={"objectName": {"$step": 2}, "boneName": {"$step": 2}}),
        step(
            "collection_move",
            objectNames=[{"$step": 2}, {"$step": 3}],
            collectionName={"$step": 2, "ref": "objectName"},
        ),
    ]
    client.refused("INVALID_PARAMS", "batch", label="Ü" * 32, commands=commands)
    reply = client.ok("batch", label="Ü" * 31, commands=commands)
    assert reply["refs"] == {"collectionName": "Hero", "objectNames": ["Hero", "Cube"]}
    assert reply["data"]["steps"][2] == {"refs": {"boneName": "Tip", "objectName": "Hero"}}
    assert artist("= D.objects['Cube'].parent_bone, D.armatures['Hero'].bones['Tip'].parent.name") == ["Tip", "Root"]
    assert artist("= history()") == ["Artist", "Ü" * 31]


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        *(
            (step("object_delete", objectName=reference), "INVALID_PARAMS")
            for reference in [
                {"$step": 1},
                {"$step": -1},
                {"$step": False},
                {"$step": 0, "ref": "boneName"},
                {"$step": 0, "ref": []},
                {"$step": 0, "x": 1},
            ]
        ),
        (step("nope"), "UNKNOWN_TOOL"),
        (step("undo"), "INVALID_PARAMS"),
        (step("batch", commands=[step("object_list")]), "INVALID_PARAMS"),
        (step("object_create", name="A", type="CUBE"), "OBJECT_EXISTS"),
    ],
)
def test_a_failure_names_the_step_and_its_cause(client, artist, second, cause):
    with artist.unchanged():
        reply = client.refused("STEP_FAILED", "batch", commands=[step("object_create", name="A", type="CUBE"), second])
    assert reply["data"] == {"step": 1, "command": second["command"], "errorCode": cause}
    assert reply["message"].startswith(f"Step 1 ({second['command']}) failed with {cause}")


def test_a_long_batch_follows_renames_and_deletions(client):
    commands = [
        *(step("object_create", name=f"E{number}", type="EMPTY") for number in range(150)),
        step("object_update", objectName="E149", newName="Last"),
        step("object_delete", objectName="Cube"),
        step("object_update", objectName="Last", newName="Cube"),
        step("object_create", name="E149", type="EMPTY"),
    ]
    for clash in ("Cube", "Floor", "E0", "E149"):
        reply = client.refused(
            "STEP_FAILED", "batch", commands=[*commands, step("object_create", name=clash, type="EMPTY")]
        )
        assert (reply["data"]["step"], reply["data"]["errorCode"]) == (len(commands), "OBJECT_EXISTS")


def test_a_step_sees_the_scene_without_what_earlier_steps_deleted(client):
    client.ok("object_update", objectName="Floor", parent={"objectName": "Target"})
    client.ok("modifier_set", objectName="Floor", modifierName="Row", type="ARRAY")
    client.ok(
        "constraint_set", objectName="Floor", constraintName="Pin", type="COPY_LOCATION", target={"objectName": "Cube"}
    )
    look = step("object_inspect", objectName="Floor")
    commands = [
        step("object_delete", objectName="Target"),
        step("item_delete", kind="MODIFIER", objectName="Floor", modifierName="Row"),
        step("item_delete", kind="CONSTRAINT", objectName="Floor", constraintName="Pin"),
        look,
    ]
    assert (
        client.ok("batch", commands=commands)["data"]["steps"][-1]["data"]
        == client.ok("object_inspect", objectName="Floor")["data"]
    )


def random_step(dice):
    """Few names, so that steps often meet what earlier ones made, renamed or deleted."""
    pick = dice.choice
    mesh, rig, bone = pick(["Cube", "Body", "Floor"]), pick(["Rig", "Rig", "Other"]), pick(["Root", "Spine", "Head"])
    obj, material, action = pick([mesh, rig, "Target"]), pick(["Paint", "Gold"]), pick(["Walk", "Idle"])
    modifier, node, group = pick(["Bevel", "Armature", "Smooth"]), pick(["A", "B"]), pick(["Props", "Set"])
    vector = [dice.randint(1, 3) for _ in range(3)]
    target = pick([{"objectName": pick([mesh, "Target"])}, {"objectName": rig, "boneName": bone}])
    owner = pick([{"objectName": obj}, {"objectName": rig, "boneName": bone}])
    key = {"frame": pick([1, 10, 20]), pick(["location", "rotation"]): vector}
    key |= {"boneName": bone} if "boneName" in owner else {}
    wire = pick([{"input": "Roughness"}, {"nodeName": pick("AB"), "input": "Value"}])
    return pick(
        [
            step("object_create", name=mesh, type=pick(["CUBE", "SPHERE", "CYLINDER", "CONE", "PLANE"])),
            step("armature_create_with_bones", name=rig, bones=[{"name": bone, **UP}]),
            step("object_delete", objectName=obj),
            step("object_update", objectName=obj, location=vector, parent=pick([target, {}])),
            step("object_update", objectName=mesh, newName=pick(["Cube", "Body"])),
            step(
                "bone_add", objectName=rig, boneName=bone, head=[0, 0, 0], tail=vector, parent=pick(["Root", "Spine"])
            ),
            step("bone_update", objectName=rig, boneName=bone, tail=vector, parent=pick(["", "Root"])),
            step("bone_rename_with_refs", objectName=rig, boneName=bone, newName=pick(["Spine", "Head", "Chest"])),
            step("socket_add", objectName=rig, boneName=bone, socketName="Target"),
            step("mesh_skin", objectName=mesh, rig={"objectName": rig}),
            step("material_create", name=material),
            step("material_assign", objectName=mesh, materialName=material, slot=pick([0, 1])),
            step("node_set", materialName=material, nodeName=node, type="MATH", connect=wire),
            step("node_set", materialName=material, inputs={"Roughness": 0.25}),
            step(
                "modifier_set", objectName=mesh, modifierName=modifier, type="BEVEL", settings={"segments": vector[0]}
            ),
            step("constraint_set", **owner, constraintName="Aim", type="DAMPED_TRACK", target={"objectName": "Gaze"}),
            step("action_set", objectName=owner["objectName"], actionName=action, keys=[key]),
            step("action_set", objectName=obj, actionName=action),
            step("collection_move", objectNames=[obj], **pick([{"collectionName": group}, {}])),
            step("item_delete", kind="BONE", objectName=rig, boneName=bone),
            step("item_delete", kind="MODIFIER", objectName=mesh, modifierName=modifier),
            step("item_delete", kind="CONSTRAINT", **owner, constraintName="Aim"),
            step("item_delete", kind="MATERIAL", materialName=material),
            step("item_delete", kind="NODE", materialName=material, nodeName=node),
            step("item_delete", kind="ACTION", actionName=action),
            step("item_delete", kind="COLLECTION", collectionName=group),
        ]
    )


@pytest.mark.parametrize("seed", [*range(8), *(pytest.param(seed, marks=pytest.mark.long) for seed in range(8, 400))])
def test_a_batch_equals_its_single_calls_and_rolls_back_whole(client, artist, seed):
    dice, scene = random.Random(seed), ["stage", "rig"][seed % 2]
    artist.load(scene)
    accepted = []
    for command in (random_step(dice) for _ in range(50)):
        reply = client.call(command["command"], **command["params"])
        assert reply.get("errorCode") != "BLENDER_ERROR", (command, reply)
        accepted += [command] * reply["ok"]
    artist("mark()")
    artist.load(scene)
    client.ok("batch", commands=accepted)
    assert [line for line in artist("= changes()") if not line.startswith("~ context.")] == []  # highlighted rows

    artist.load(scene)
    with artist.unchanged():
        assert client.call("batch", commands=[*accepted, step("nope")])["data"]["step"] == len(accepted)
