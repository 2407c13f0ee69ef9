"""The same data gives no difference, however it was reached, and looking changes nothing."""

import math
import random

import bpy
import pytest
from scene import changes, data_changes, enter, every_node, leave, lines, load, run

from blendcheck.model.change import describe, is_outside_undo
from blendcheck.probe.snapshots.capture import take
from blendcheck.probe.snapshots.compare import diff

FIXTURES = ["empty", "stage", "rig", "studio"]
MOVE = "bpy.ops.mesh.select_all(action='SELECT'); bpy.ops.transform.translate(value=(0.3, 0, 0))"


@pytest.mark.parametrize("name", FIXTURES)
def test_reopening(name):
    before = load(name)
    load("rig")
    load(name)
    assert changes(before) == []


@pytest.mark.parametrize(
    "edit",
    [
        "C.object.modifiers.new('M', 'PARTICLE_SYSTEM')",
        "C.scene.frame_end = 40",
        "bpy.ops.wm.link(directory=D.filepath.replace('studio', 'rig') + '/Object', filename='Body')",
        "bpy.ops.object.shade_auto_smooth()",
        "bpy.ops.object.quick_fur()",
    ],
)
def test_what_blender_does_by_itself_on_undo_and_redo(edit):
    before = load("studio")
    bpy.ops.ed.undo_push()
    run(f"{edit}; C.view_layer.update()")
    bpy.ops.ed.undo_push()
    after = take()
    for move, state in ((bpy.ops.ed.undo, before), (bpy.ops.ed.redo, after)):
        move()
        bpy.context.view_layer.update()
        assert [describe(change) for change in changes(state) if not is_outside_undo(change)] == []


@pytest.mark.parametrize("name", FIXTURES)
def test_undo_and_redo(name):
    before = load(name)
    bpy.ops.ed.undo_push()
    run("bpy.ops.mesh.primitive_monkey_add(); C.object.modifiers.new('M', 'ARRAY'); C.object.keyframe_insert('scale')")
    bpy.ops.ed.undo_push()
    after = take()
    bpy.ops.ed.undo()
    assert changes(before) == []
    bpy.ops.ed.redo()
    assert changes(after) == []
    assert diff(before, after)


@pytest.mark.parametrize(
    ("name", "target", "mode"),
    [
        *(("studio", target, "EDIT") for target in ("Cube", "Ball", "Floor", "Rig", "Path", "Title")),
        *(("rig", "Body", mode) for mode in ("EDIT", "SCULPT", "WEIGHT_PAINT")),
        *(("rig", "Rig", mode) for mode in ("EDIT", "POSE")),
    ],
)
def test_entering_and_leaving_a_mode(name, target, mode):
    before = load(name)
    enter(target, mode)
    assert lines(before) == []
    leave()
    assert lines(before) == []
    load(name)
    assert changes(before) == []
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert changes(before) == []


@pytest.mark.parametrize(
    ("setup", "target", "edit"),
    [
        ("", "Body", MOVE),
        ("body.active_shape_key_index = 1", "Body", MOVE),
        ("", "Body", f"{MOVE}; bpy.ops.mesh.subdivide(); bpy.ops.mesh.mark_seam(); bpy.ops.mesh.faces_shade_smooth()"),
        ("", "Body", f"{MOVE}; bpy.ops.object.vertex_group_assign_new(); bpy.ops.mesh.uv_texture_add()"),
        ("", "Body", "body.data.shape_keys.key_blocks[1].name = 'Other'"),
        ("", "Body", f"{MOVE}; bpy.ops.mesh.delete()"),
        ("", "Body", f"{MOVE}; bpy.ops.mesh.extrude_region(); bpy.ops.transform.translate(value=(0, 0, 1))"),
        ("", "Rig", "bone = rig.data.edit_bones.new('New'); bone.tail = 1, 2, 3; bone.roll = 4; bone['k'] = 1"),
        ("", "Rig", "rig.data.edit_bones.remove(rig.data.edit_bones['Root'])"),
        ("", "Rig", "rig.data.edit_bones['Spine'].name = 'Chest'"),
        ("", "Rig", "rig.data.edit_bones['Root'].tail_radius = 1; rig.data.edit_bones['Spine'].use_connect = True"),
        ("", "Rig", "rig.data.collections.new('Arms').assign(rig.data.edit_bones['Head'])"),
    ],
)
def test_pending_edits_read_as_they_will_be_stored(setup, target, edit):
    before = load("rig")
    run(setup)
    enter(target, "EDIT")
    run(edit)
    pending = take()
    assert data_changes(before)
    leave()
    assert lines(pending) == []


def test_bones_drift_unseen():
    load("stage")
    enter("Rig", "EDIT")
    chance, bones, parent = random.Random(0), bpy.data.armatures["Rig"].edit_bones, None
    for index in range(300):
        bone = bones.new("Bone")
        bone.head = parent.tail if parent else (0, 0, 0)
        direction = (
            (chance.choice([0, 1e-4, 1e-3]), -1, 0) if index % 5 == 0 else [chance.uniform(-1, 1) for _ in "xyz"]
        )
        bone.tail = [start + step for start, step in zip(bone.head, direction, strict=True)]
        bone.roll, bone.parent, parent = chance.uniform(-math.pi, math.pi), parent, bone if index % 30 else None
    before = take()
    for _ in range(3):
        leave()
        assert lines(before) == []
        enter("Rig", "EDIT")


@pytest.mark.parametrize(
    "edit",
    [
        "bpy.ops.mesh.primitive_uv_sphere_add()",
        "cube.modifiers.new('N', 'NODES').node_group = D.node_groups[0]; cube.modifiers.new('B', 'BOOLEAN')",
        "D.materials['Paint'].node_tree.nodes.new('ShaderNodeMix'); rig.pose.bones[0].keyframe_insert('scale')",
        "cube.location.x = cube.data.vertices[0].co.x = cube['mass'] = float('nan')",
    ],
)
def test_the_same_edit_gives_the_same_data(edit):
    snapshots = []
    for _ in range(4):
        load("studio")
        run(edit)
        snapshots.append(take())
    assert [diff(snapshots[0], other) for other in snapshots] == [[]] * 4


def test_a_mesh_with_its_faces_in_another_order():
    def build(order, slots):
        load("empty")
        faces = [(0, 1, 2), (1, 3, 4, 2), (2, 4, 5)]
        mesh = bpy.data.meshes.new("M")
        mesh.from_pydata([(n, n * n, 0) for n in range(6)], [], [faces[index] for index in order])
        mesh.polygons.foreach_set("material_index", slots)
        return take()

    first = build([0, 1, 2], [0, 1, 2])
    assert diff(first, build([2, 0, 1], [2, 0, 1])) == []
    assert diff(first, build([2, 0, 1], [0, 1, 2]))


@pytest.mark.parametrize(
    "edit",
    [
        "cube.modifiers.remove(cube.modifiers.new('M', 'ARRAY'))",
        "C.scene.collection.objects.unlink(floor); C.scene.collection.objects.link(floor)",
        "cube.data.polygons[0].material_index = 1; cube.data.polygons[0].material_index = 0",
        "cube['k'] = 1; del cube['k']",
        "cube.location.x += 1; C.view_layer.update(); cube.location.x -= 1",
        "cube.vertex_groups[0].remove([0]); cube.vertex_groups[0].add([0], 1, 'REPLACE')",
        "cube.matrix_world = cube.matrix_world.copy()",
    ],
)
def test_an_edit_and_its_reverse(edit):
    before = load("studio")
    run(edit)
    assert lines(before) == []


@pytest.mark.parametrize(
    "edit",
    [
        "C.scene.collection.objects.link(D.objects.new('Twin', rig.data))",
        "D.objects.remove(cube)",
        "floor.hide_set(True); D.objects.remove(floor)",
        "C.scene.collection.objects.unlink(cube)",
        "C.view_layer.layer_collection.children['Props'].exclude = True; D.collections.remove(D.collections['Props'])",
        "target.hide_set(True); C.scene.collection.children.unlink(D.collections['Props'])",
        "D.collections['Props'].children.link(D.collections.new('Inner')); D.scenes.new('Other')",
        "cube.parent = target; cube.modifiers.new('Cloth', 'CLOTH'); cube.modifiers.new('Hair', 'PARTICLE_SYSTEM')",
        "rig.pose.bones[1].constraints.new('IK').target = target; cube.constraints.new('TRACK_TO').target = target",
    ],
)
def test_before_and_after_blender_evaluates_the_scene(edit):
    load("stage")
    run(edit)
    before = take()
    bpy.context.view_layer.update()
    assert list(map(describe, changes(before))) == []


@pytest.mark.parametrize(
    "export",
    [
        "C.scene.render.filepath = {0!r}; bpy.ops.render.render(write_still=True); C.scene.render.filepath = old",
        "D.images['Grid'].save_render({0!r} + '.png')",
        "bpy.ops.wm.save_as_mainfile(filepath={0!r} + '.blend', copy=True)",
        "bpy.ops.wm.obj_export(filepath={0!r} + '.obj')",
        "cube.evaluated_get(C.evaluated_depsgraph_get()).to_mesh(); cube.data.calc_loop_triangles(); cube.bound_box[0]",
        "C.scene.frame_set(5); C.scene.frame_set(1); D.materials[0].preview_ensure(); D.images[0].pixels[0]",
    ],
)
def test_rendering_and_exporting(export, tmp_path):
    load("studio")
    run("C.scene.render.engine = 'CYCLES'; C.scene.cycles.samples = 1; C.scene.cycles.use_denoising = False")
    for _ in range(2):
        before = take()
        run("old = C.scene.render.filepath; " + export.format(str(tmp_path / "out")))
        assert list(map(describe, changes(before))) == []


@pytest.mark.parametrize("name", ["Floor", "Spine", "Bevel", "Paint", "UVMap", "Props", "mass", "Root", "Squash"])
def test_a_name_that_is_not_utf8(name, tmp_path):
    load("studio")
    file = tmp_path / "old.blend"
    bpy.ops.wm.save_as_mainfile(filepath=str(file), compress=False)
    file.write_bytes(file.read_bytes().replace(name.encode() + b"\0", name.encode()[:-1] + b"\xe9\0"))
    assert changes(load(file)) == []
    before = load("studio")
    load(file)
    assert changes(before)


@pytest.mark.parametrize(("target", "mode"), [("Cube", "OBJECT"), ("Ball", "EDIT"), ("Rig", "EDIT"), ("Rig", "POSE")])
def test_looking_changes_neither_the_undo_stack_nor_the_stored_mesh(target, mode, capfd):
    def steps(look):
        empty = load("empty")
        load("studio")
        bpy.ops.ed.undo_push(message="Start")
        enter(target, mode)
        bpy.ops.ed.undo_push(message="Enter")
        if target == "Ball":
            run(MOVE)
        if look:
            diff(empty, take())
        stored = [vertex.co[:] for vertex in bpy.data.meshes["Ball"].vertices]
        bpy.ops.ed.undo_push(message="Edit")
        flush_c_output()
        capfd.readouterr()
        bpy.context.window_manager.print_undo_steps()
        flush_c_output()
        stack = [line.partition("type=")[2] for line in capfd.readouterr().out.splitlines() if "type=" in line]
        assert len(stack) >= 3
        return stack, stored, bpy.context.mode

    assert steps(look=True) == steps(look=False)


def flush_c_output():
    import ctypes
    import sys

    ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None).fflush(None)


def test_looking_loads_no_image_and_logs_nothing(capfd):
    load("studio")
    capfd.readouterr()
    take()
    assert not bpy.data.images["Grid"].has_data
    assert capfd.readouterr().out == ""


def test_one_of_everything_is_read_and_described_without_a_trace():
    empty = load("empty")
    bpy.ops.mesh.primitive_cube_add()
    cube = bpy.context.object
    for stack, kinds, add in (
        (cube.modifiers, bpy.types.Modifier, lambda kind: cube.modifiers.new(kind, kind)),
        (cube.constraints, bpy.types.Constraint, cube.constraints.new),
    ):
        for kind in kinds.bl_rna.properties["type"].enum_items.keys():  # noqa: SIM118
            add(kind)
        assert len(stack) > 20
    for kind in ("ShaderNodeTree", "GeometryNodeTree", "CompositorNodeTree", "TextureNodeTree"):
        tree = bpy.data.node_groups.new(kind, kind)
        assert len(list(every_node(tree))) > 20
    arguments = {
        "curves": ["FONT"],
        "images": [2, 2],
        "lights": ["SPOT"],
        "lightprobes": ["PLANE"],
        "textures": ["WOOD"],
    }
    for prop in bpy.data.bl_rna.properties:
        blocks = getattr(bpy.data, prop.identifier)
        if hasattr(blocks, "new") and prop.identifier not in ("objects", "node_groups"):
            blocks.new("New", *arguments.get(prop.identifier, ()))
    full = take()
    assert changes(full) == []
    load("empty")
    assert len(diff(empty, full)) > 25
    assert changes(empty) == []
