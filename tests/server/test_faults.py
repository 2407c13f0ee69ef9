"""Faults at every operation of the paths that the cases in blendcheck.toml leave out: edits to what already exists."""

import subprocess
import sys
import tomllib

import pytest
import tomli_w

from .support import ROOT, step

CUBE, PAINT, SPINE = {"objectName": "Cube"}, {"materialName": "Paint"}, {"objectName": "Rig", "boneName": "Spine"}
BATCHES = {
    "studio": [
        step("modifier_set", **CUBE, modifierName="Bevel", settings={"segments": 3, "limit_method": "NONE"}),
        step("constraint_set", **SPINE, constraintName="Limit", settings={"use_limit_x": True}),
        step("material_assign", **CUBE, materialName="Metal"),
        step(
            "node_set",
            **PAINT,
            nodeName="Glow",
            type="EMISSION",
            connect={"nodeName": "Material Output", "input": "Surface"},
        ),
        step("node_set", **PAINT, nodeName="Image Texture", connect={"input": "Base Color"}),
        step("node_set", **PAINT, inputs={"Base Color": [1, 0, 0]}),
        step("item_delete", kind="NODE", **PAINT, nodeName="Principled BSDF"),
        step("action_set", objectName="Floor", actionName="Slide", keys=[{"frame": 1, "scale": [2, 2, 2]}]),
        step("object_update", objectName="Ball", parent={}),
        step("mesh_skin", **CUBE, rig=SPINE),
        step("collection_move", objectNames=["Target"]),
        step("item_delete", kind="COLLECTION", collectionName="Props"),
        step("item_delete", kind="MODIFIER", **CUBE, modifierName="Bevel"),
        step("modifier_set", **CUBE, modifierName="Bevel", type="SOLIDIFY"),
        step("item_delete", kind="BONE", **SPINE),
    ],
    "rig": [
        step(
            "action_set",
            objectName="Rig",
            actionName="Walk",
            keys=[{"frame": frame, "boneName": "Spine", "location": [1, 0, 0]} for frame in (1, 10)],
        ),
        step("action_set", objectName="Other", actionName="Walk"),
        step("bone_rename_with_refs", **SPINE, newName="Chest"),
        step("item_delete", kind="BONE", objectName="Rig", boneName="Head"),
        step("bone_add", objectName="Rig", boneName="Head", head=[0, 0, 2], tail=[0, 1, 2]),
        step("mesh_skin", objectName="Body", rig={"objectName": "Rig"}),
        step("object_delete", objectName="Other"),
    ],
}


@pytest.mark.long
@pytest.mark.parametrize("fixture", BATCHES)
def test_edits_to_existing_data_roll_back_at_every_fault_point(tmp_path, fixture):
    config = tomllib.loads((ROOT / "blendcheck.toml").read_text(encoding="utf-8"))
    config["tools"] = {"batch": {"cases": [{"fixture": fixture, "arguments": {"commands": BATCHES[fixture]}}]}}
    (tmp_path / "blendcheck.toml").write_text(tomli_w.dumps(config), encoding="utf-8")
    checks = ["--check", "rollback", "--check", "undo-step"]
    command = [sys.executable, "-m", "blendcheck", "check", "--tool", "batch", *checks, "--exhaustive"]
    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stdout + ended.stderr
    assert "OK: 2 pass" in ended.stdout, ended.stdout
