"""A diff is short, and reads the same on every Blender."""

from textwrap import dedent

import pytest
from scene import changes, data_changes, lines, load, run

from blendcheck.model.change import render
from blendcheck.probe.snapshots.capture import take

TEXTS = {
    "D.armatures.new('Hero')": '+ armatures["Hero"]  (0 users)',
    "cube.location.y = 0.1": '~ objects["Cube"].location  [3, 0, 1] -> [3, 0.1, 1]',
    "cube.data.vertices[0].co.x = -1.000004": (
        '~ meshes["Cube"].attributes["position"].data[0]  [-1.0, -1.0, -1.0] -> [-1.000004, -1.0, -1.0]'
    ),
    "D.objects.remove(target)": """
        - collections["Props"].objects["Target"]
        - objects["Target"]""",
    "cube.modifiers.new('Twice', 'SUBSURF').levels = 3": """
        + objects["Cube"].modifiers["Twice"]
            .type = "SUBSURF"
            .levels = 3""",
    "enter('Rig', 'EDIT'); bones = rig.data.edit_bones; b = bones.new('Tip'); b.tail.z = 1; b.parent = bones[0]": """
        + armatures["Rig"].bones["Tip"]
            .head = [0, 0, 0]
            .parent = bones["Root"]
            .tail = [0, 0, 1]""",
    "bpy.ops.mesh.primitive_uv_sphere_add(radius=2, calc_uvs=False)": """
        + meshes["Sphere"]
            .attributes["position"] = FLOAT_VECTOR on POINT, 482 values from [-2, -2, -2] to [2, 2, 2], mean [0, 0, 0]
            .attributes["sharp_face"] = BOOLEAN on FACE, 512 of 512 set
            .topology = 482 vertices, 992 edges, 512 faces
        + objects["Sphere"]
            .type = "MESH"
            .data = meshes["Sphere"]
        + scenes["Scene"].collection.objects["Sphere"]""",
    "m = D.materials.new('Gold'); m.use_nodes = True; "
    "m.node_tree.nodes['Principled BSDF'].inputs['Metallic'].default_value = 1": """
        + materials["Gold"]  (0 users)
            .node_tree.nodes["Principled BSDF"].inputs["Metallic"].default_value = 1""",
    "cube.keyframe_insert('location', index=0, group='G')": """
        + actions["CubeAction"]
            .layers["Layer"]
                .strips[0]
                    .channelbags[0]
                        .slot = "OBCube"
                        .fcurves.find("location", index=0)
                            .group = "G"
                            .keyframe_points[0]
                                .co = [1, 3]
                                .handle_left = [0, 3]
                                .handle_right = [2, 3]
                        .groups["G"]
            .slots["OBCube"]
                .target_id_type = "OBJECT"
        + objects["Cube"].animation_data
            .action = actions["CubeAction"]
            .action_slot = "OBCube"
            .last_slot_identifier = "OBCube\"""",
    "for vertex in cube.data.vertices: vertex.co.z += 1": (
        '~ meshes["Cube"].attributes["position"].data[:]  8 values from [-1, -1, -1] to [1, 1, 1], mean [0, 0, 0] -> '
        "8 values from [-1, -1, 0] to [1, 1, 2], mean [0, 0, 1]  (8 differ)"
    ),
    "D.collections.new('a\"b\\n\\x1b[2J\\u202e')": '+ collections["a\\"b\\n\\u001b[2J\\u202e"]  (0 users)',
}


@pytest.mark.parametrize("edit", TEXTS)
def test_text(edit):
    before = load("stage")
    run(edit)
    assert render(data_changes(before)) == dedent(TEXTS[edit]).strip()


@pytest.mark.parametrize("reopened", [False, True])
@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ("cube.name = 'Box'", ['~ objects["Cube"].name  "Cube" -> "Box"']),
        (
            "cube.name = cube.data.name = 'Box'",
            ['~ meshes["Cube"].name  "Cube" -> "Box"', '~ objects["Cube"].name  "Cube" -> "Box"'],
        ),
        ("cube.modifiers[0].name = 'Round'", ['~ objects["Cube"].modifiers["Bevel"].name  "Bevel" -> "Round"']),
        (
            "rig.data.bones['Root'].name = 'Hip'",
            [
                '~ armatures["Rig"].bones["Root"].name  "Root" -> "Hip"',
                '~ objects["Rig"].pose.bones["Root"].name  "Root" -> "Hip"',
            ],
        ),
        (
            "D.materials['Paint'].node_tree.nodes['Principled BSDF'].name = 'Main'",
            ['~ materials["Paint"].node_tree.nodes["Principled BSDF"].name  "Principled BSDF" -> "Main"'],
        ),
    ],
)
def test_a_rename_reads_as_one(edit, expected, reopened):
    before = load("stage")
    if reopened:
        load("stage")
    run(edit)
    assert lines(before) == expected
    assert len(changes(before)) == len(expected)


@pytest.mark.parametrize("reopened", [False, True])
def test_a_datablock_that_was_renamed_and_changed(reopened):
    before = load("stage")
    if reopened:
        load("studio")
        load("stage")
    run("cube.name = 'Box'; cube.pass_index = 1")
    assert lines(before) == ['~ objects["Cube"].name  "Cube" -> "Box"', '~ objects["Cube"].pass_index  0 -> 1']


def test_a_line_added_to_a_text_does_not_move_the_rest():
    load("empty")
    run("D.texts.new('T').from_string('a\\nb\\nc')")
    before = take()
    run("D.texts['T'].from_string('a\\nx\\nb\\nc')")
    assert lines(before) == ['+ texts["T"].lines[1]  "x"']
