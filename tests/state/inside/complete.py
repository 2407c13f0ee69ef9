"""Each kind of state is seen, at a path that says where."""

from contextlib import suppress

import bpy
import pytest
from scene import FIXTURES, changes, data_changes, every_node, lines, load, run

from blendcheck.model.change import describe, is_context, is_outside_undo
from blendcheck.probe.snapshots.capture import take
from blendcheck.probe.snapshots.contents import contents
from blendcheck.probe.snapshots.reader import record

CURVE = "D.actions['Slide'].layers[0].strips[0].channelbags[0].fcurves[0]"
CURVE_PATH = 'actions["Slide"].layers["Layer"].strips[0].channelbags[0].fcurves.find("delta_location", index=0)'
PAINT = "tree = D.materials['Paint'].node_tree"
LAYER = 'scenes["Scene"].view_layers["ViewLayer"]'
EDIT_CUBE = "enter('Cube', 'EDIT'); mesh = bmesh.from_edit_mesh(cube.data); mesh.verts.ensure_lookup_table()"

# What to do first, the edit, and the start of the path that must change.
EDITS = [
    ("", "D.meshes.new('Unused')", 'meshes["Unused"]'),
    ("", "cube.data.vertices[3].co.x += 0.001", 'meshes["Cube"].attributes["position"].data[3]'),
    ("", "cube.data.loops[0].edge_index = 99", 'meshes["Cube"].topology'),
    ("", "cube.data.polygons[1].loop_start = 99", 'meshes["Cube"].topology'),
    ("cube.data.clear_geometry(); cube.data.polygons.add(2)", "cube.data.polygons[1].loop_start = 3", "meshes"),
    ("", "cube.data.polygons[0].flip()", 'meshes["Cube"].topology'),
    ("", "cube.data.uv_layers[0].data[2].uv.x = 9", 'meshes["Cube"].attributes["UVMap"].data[2]'),
    ("", "cube.data.polygons[1].material_index = 1", 'meshes["Cube"].attributes["material_index"]'),
    ("", "cube.data.vertices[0].hide = True", 'meshes["Cube"].attributes[".hide_vert"]'),
    ("", "cube.vertex_groups[0].add([1], 0.5, 'REPLACE')", 'meshes["Cube"].weights[0]'),
    ("D.objects.remove(cube)", "D.meshes['Cube'].vertices[0].groups[0].weight = 0.5", 'meshes["Cube"].weights[0]'),
    ("", "ball.data.shape_keys.key_blocks[1].data[2].co.x = 5", 'shape_keys["Key"].key_blocks["Squash"].data[2]'),
    ("", "cube.modifiers.move(0, 1)", 'objects["Cube"].modifiers.keys()'),
    ("cube.constraints.new('CHILD_OF')", "cube.constraints.move(0, 1)", 'objects["Cube"].constraints.keys()'),
    ("", "rig.pose.bones['Root'].scale.y = 2", 'objects["Rig"].pose.bones["Root"].scale'),
    ("", "rig.data.collections.new('Arms').assign(rig.data.bones[0])", 'armatures["Rig"].bones["Root"].collections'),
    ("enter('Rig', 'EDIT')", "rig.data.edit_bones['Root'].roll = 0.01", 'armatures["Rig"].bones["Root"].roll'),
    ("enter('Rig', 'EDIT')", "rig.data.edit_bones['Root']['k'] = 1", 'armatures["Rig"].bones["Root"]["k"]'),
    (EDIT_CUBE, f"{EDIT_CUBE}; mesh.verts[1].co.z = 4", 'meshes["Cube"].attributes["position"].data[1]'),
    ("enter('Path', 'EDIT')", "path.data.splines[0].bezier_points[1].tilt = 1", 'curves["Path"].splines[0]'),
    ("", f"{CURVE}.keyframe_points[1].co.y = 3", f"{CURVE_PATH}.keyframe_points[1].co"),
    (
        f"{CURVE}.keyframe_points.add(50)",
        f"{CURVE}.keyframe_points[9].easing = 'EASE_IN'",
        f"{CURVE_PATH}.keyframe_points[9].easing",
    ),
    (f"{CURVE}.keyframe_points.add(9)", f"{CURVE}.keyframe_points.add(1)", f"{CURVE_PATH}.keyframe_points[11]"),
    ("", "cube.animation_data.action_slot = None", 'objects["Cube"].animation_data.action_slot'),
    (
        "",
        "cube.animation_data.nla_tracks.new().strips.new('S', 1, D.actions[0])",
        'objects["Cube"].animation_data.nla_tracks',
    ),
    (
        "cube.driver_add('scale', 0)",
        "cube.animation_data.drivers[-1].driver.expression = '2'",
        'objects["Cube"].animation_data.drivers.find("scale", index=0).driver.expression',
    ),
    (
        "",
        f"{PAINT}; tree.links.clear()",
        'materials["Paint"].node_tree.nodes["Material Output"].inputs["Surface"].links',
    ),
    (
        "",
        f"{PAINT}; tree.links[0].is_muted = True",
        'materials["Paint"].node_tree.nodes["Material Output"].inputs["Surface"].links',
    ),
    ("cube['a'] = {'b': [{'c': 1}]}", "cube['a']['b'][0]['c'] = 2", 'objects["Cube"]["a"]["b"][0]["c"]'),
    ("", "cube['mass'] = 2", 'objects["Cube"]["mass"]'),
    ("", "cube['mass'] = 2.000000001", 'objects["Cube"]["mass"]'),
    ("", "cube.id_properties_ui('mass').update(max=5)", 'objects["Cube"].id_properties_ui("mass").max'),
    ("cube['a'] = floor", "cube['a'] = ball", 'objects["Cube"]["a"]'),
    ("", "C.scene.cycles.samples = 3", 'scenes["Scene"].cycles.samples'),
    ("", "cube.hide_set(True)", f'{LAYER}.hidden_objects["Cube"]'),
    (
        "",
        "C.view_layer.layer_collection.children['Extras'].exclude = True",
        f'{LAYER}.layer_collection.children["Extras"].exclude',
    ),
    ("", "D.collections['Extras'].objects.link(cube)", 'collections["Extras"].objects["Cube"]'),
    ("D.texts.new('T').write('a\\nb')", "D.texts['T'].lines[1].body = 'c'", 'texts["T"].lines[1]'),
    ("", "D.images['Grid'].pixels[5] = 0.5", 'images["Grid"].pixels'),
    ("D.images['Grid'].pixels[5] = 0.5", "D.images['Grid'].pixels[5] = 1", 'images["Grid"].pixels[1]'),
    ("", "light.data.type = 'SUN'", 'lights["Light"].type'),
    ("", "cube.location.x = float('nan')", 'objects["Cube"].location'),
    (
        "cube.data.materials.append(None); cube.material_slots[0].link = 'OBJECT'",
        "cube.material_slots[0].link = 'DATA'; cube.material_slots[1].link = 'OBJECT'",
        'objects["Cube"].material_slots[1]',
    ),
    (
        "C.scene.timeline_markers.new('M'); C.scene.timeline_markers.new('M')",
        "C.scene.timeline_markers[1].frame = 7",
        'scenes["Scene"].timeline_markers[1].frame',
    ),
    (
        "C.scene.sequence_editor_create()",
        "C.scene.sequence_editor.channels[2].mute = True",
        'scenes["Scene"].sequence_editor.channels[2].mute',
    ),
    ("bpy.ops.object.add(type='LATTICE', enter_editmode=True)", "C.object.data.points[1].co_deform.x = 3", "lattices"),
    ("bpy.ops.object.metaball_add(enter_editmode=True)", "C.object.data.elements[0].radius = 3", "metaballs"),
    ("D.lattices.new('L')", "D.lattices['L'].points[1].co_deform.x = 3", 'lattices["L"].points[1].co_deform'),
    (
        "D.hair_curves.new('H').add_curves([2, 3])",
        "D.hair_curves['H'].points[1].position.x = 3",
        'hair_curves["H"].attributes["position"]',
    ),
    (
        "bpy.ops.object.grease_pencil_add(type='STROKE')",
        "C.object.data.layers[-1].frames[0].drawing.strokes[0].points[0].radius = 3",
        "grease_pencils",
    ),
]


def digests(snapshot):
    return [block["digest"] for block in contents(snapshot)["datablocks"]]


@pytest.mark.parametrize(("setup", "edit", "path"), EDITS, ids=[edit for _, edit, _ in EDITS])
def test_edit_is_seen(setup, edit, path):
    load("studio")
    run(setup)
    before = take()
    run(edit)
    assert digests(before) != digests(take())
    assert any(change["path"].startswith(path) for change in data_changes(before)), lines(before)


@pytest.mark.parametrize("kind", bpy.types.Attribute.bl_rna.properties["data_type"].enum_items.keys())
def test_every_type_of_attribute(kind):
    load("stage")
    item = bpy.data.meshes["Cube"].attributes.new("A", kind, "POINT").data[2]
    before = take()
    name = next(name for name in ("value", "vector", "color") if hasattr(item, name))
    prop = item.bl_rna.properties[name]
    if kind == "FLOAT4X4":
        item.value[0][1] = 5
    else:
        setattr(
            item,
            name,
            b"x"
            if kind == "STRING"
            else [0] * (prop.array_length - 1) + [-1 if "COLOR" not in kind else 0]
            if prop.is_array
            else 1,
        )
    assert [change["path"] for change in changes(before)] == ['meshes["Cube"].attributes["A"].data[2]']


def settings(struct):
    """Change each number, switch and menu that the struct's own type declares, and yield those that took."""
    for prop in struct.bl_rna.properties:
        name = prop.identifier
        is_plain = prop.type in ("BOOLEAN", "INT", "FLOAT", "ENUM") and not getattr(prop, "is_array", False)
        if not is_plain or prop.is_readonly or name in struct.bl_rna.base.properties:
            continue
        old = getattr(struct, name)
        if prop.type == "ENUM":
            others = [{item} if prop.is_enum_flag else item for item in prop.enum_items.keys()]  # noqa: SIM118
        else:
            others = [not old] if prop.type == "BOOLEAN" else [old + 1, old - 1]
        for value in others:
            with suppress(TypeError, ValueError, AttributeError):
                setattr(struct, name, value)
            if getattr(struct, name) != old:
                yield f"{struct.bl_rna.identifier}.{name}"
                break


def nodes():
    for kind in ("ShaderNodeTree", "GeometryNodeTree", "CompositorNodeTree", "TextureNodeTree"):
        tree = bpy.data.node_groups.new(kind, kind)
        for node in every_node(tree):
            yield node
            tree.nodes.clear()


def modifiers():
    cube = bpy.data.objects.new("Cube", bpy.data.meshes.new("Cube"))
    for kind in bpy.types.Modifier.bl_rna.properties["type"].enum_items.keys():  # noqa: SIM118
        if modifier := cube.modifiers.new("M", kind):
            yield modifier
            cube.modifiers.clear()


def constraints():
    empty = bpy.data.objects.new("Empty", None)
    for kind in bpy.types.Constraint.bl_rna.properties["type"].enum_items.keys():  # noqa: SIM118
        yield empty.constraints.new(kind)
        empty.constraints.clear()


@pytest.mark.parametrize("structs", [nodes, modifiers, constraints])
def test_every_setting_of_every_type(structs):
    load("empty")
    seen = {}
    for struct in structs():
        before = record(struct)
        for name in settings(struct):
            after = record(struct)
            seen[name], before = before != after, after
    assert len(seen) > 200
    assert [name for name, is_seen in seen.items() if not is_seen] == []


def test_a_node_that_an_addon_defines():
    class Dial(bpy.types.ShaderNodeCustomGroup):
        bl_label = "Dial"
        turns: bpy.props.IntProperty()
        computed: bpy.props.IntProperty(get=lambda _: calls.append("getter") or 0)

        def init(self, context):
            calls.append("init")

    before, calls = load("stage"), []
    bpy.utils.register_class(Dial)
    bpy.data.materials["Paint"].node_tree.nodes.new("Dial").turns = 2
    [change] = data_changes(before)
    assert change["after"]["fields"][".turns"] == 2
    assert calls == ["init"]
    load("empty")
    bpy.utils.unregister_class(Dial)


def test_geometry_node_input():
    before = load("studio")
    modifier = bpy.data.objects["Floor"].modifiers[0]
    if hasattr(modifier, "properties"):
        modifier.properties.inputs.Socket_2.value = 2.5
    else:
        modifier["Socket_2"] = 2.5
    [change] = changes(before)
    assert change["path"].startswith('objects["Floor"].modifiers["GeometryNodes"]')
    assert (change["before"], change["after"]) == (0, 2.5)


def test_properties_that_an_addon_registers_later():
    class Item(bpy.types.PropertyGroup):
        size: bpy.props.IntProperty(default=3)
        side: bpy.props.EnumProperty(items=[("LEFT", "", ""), ("RIGHT", "", "")])

    before = load("stage")
    bpy.utils.register_class(Item)
    bpy.types.Object.one, bpy.types.Object.many = (
        bpy.props.PointerProperty(type=Item),
        bpy.props.CollectionProperty(type=Item),
    )
    bpy.types.Object.computed = bpy.props.IntProperty(get=lambda _: pytest.fail("the add-on's getter ran"))
    try:
        run("cube.one.size = 3; cube.one.side = 'LEFT'; len(cube.many)")
        assert lines(before) == []
        run("cube.one.side = 'RIGHT'; cube.many.add().size = 4")
        assert lines(before) == [
            '+ objects["Cube"].many[0]',
            '~ objects["Cube"].many[0].size  3 -> 4',
            '~ objects["Cube"].one.side  "LEFT" -> "RIGHT"',
        ]
    finally:
        del bpy.types.Object.one, bpy.types.Object.many, bpy.types.Object.computed
        bpy.utils.unregister_class(Item)


def test_a_linked_datablock_may_share_a_name():
    before = load("studio")
    with bpy.data.libraries.load(str(FIXTURES / "stage.blend"), link=True) as (_, wanted):
        wanted.armatures = ["Rig"]
    assert [change["path"] for change in changes(before)] == [
        'armatures["Rig", "stage.blend"]',
        'libraries["stage.blend"]',
    ]


@pytest.mark.parametrize(
    ("edit", "line"),
    [
        ("enter('Cube', 'EDIT')", '~ context.mode  "OBJECT" -> "EDIT_MESH"'),
        ("cube.select_set(True)", '+ context.selected_objects["Cube"]'),
        ("C.view_layer.objects.active = rig", '~ context.active_object  objects["Floor"] -> objects["Rig"]'),
        (
            "cube.data.vertices[0].select = False",
            '~ context.meshes["Cube"].attributes[".select_vert"].data[0]  True -> False',
        ),
        ("rig.data.bones.active = rig.data.bones[0]", '~ context.armatures["Rig"].bones.active  None -> bones["Root"]'),
    ],
)
def test_selection_is_context(edit, line):
    before = load("stage")
    run(edit)
    assert line in map(describe, changes(before))
    assert all(map(is_context, changes(before)))


@pytest.mark.parametrize(
    ("edit", "is_outside"),
    [
        ("C.scene.cursor.location.x = 1", True),
        ("C.scene.tool_settings.use_snap = True", True),
        ("C.scene.frame_end = 9", False),
    ],
)
def test_what_undo_leaves_is_marked(edit, is_outside):
    before = load("stage")
    bpy.ops.ed.undo_push()
    run(edit)
    assert [is_outside_undo(change) for change in changes(before)] == [is_outside]
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert bool(changes(before)) == is_outside
