"""`bone_rename_with_refs`, on the references that setting `bone.name` gets wrong."""

import pytest

from .support import real_files

SPINE, CHEST = 'pose.bones["Spine"].location', 'pose.bones["Chest"].location'
HELPERS = """
rig, other, body = D.objects['Rig'], D.objects['Other'], D.objects['Body']
def paths(action):
    return [curve.data_path for bag in D.actions[action].layers[0].strips[0].channelbags for curve in bag.fcurves]
def driver(owner, path, *index):
    return owner.driver_add(path, *index).driver
"""
# Every pose and deformed mesh, at three frames, as the file stands and for each action slot that fits the rig.
SAMPLE = """
def sample(rig_name, slots):
    values = []
    if C.mode.startswith('EDIT'):  # where a mesh is not deformed
        bpy.ops.object.mode_set(mode='OBJECT')
    for played in [None, *slots]:
        if played:
            data = D.objects[rig_name].animation_data_create()
            data.use_tweak_mode = False
            data.action = D.actions[played[0]]
            data.action_slot = data.action.slots[played[1]]
        for frame in (1, 7, 18):
            C.scene.frame_set(frame)
            for obj in sorted(C.evaluated_depsgraph_get().objects, key=lambda obj: obj.name_full):
                matrices = [obj.matrix_world, *(bone.matrix for bone in (obj.pose.bones if obj.pose else ()))]
                values += [number for matrix in matrices for row in matrix for number in row]
                if obj.type == 'MESH':
                    values += [number for vertex in obj.data.vertices for number in vertex.co]
    return values

def slots_of(rig):
    keys = tuple(bone.path_from_id() for bone in rig.pose.bones)
    return [
        (action.name, bag.slot.identifier)
        for action in D.actions for layer in action.layers for strip in layer.strips for bag in strip.channelbags
        if any(curve.data_path.startswith(keys) for curve in bag.fcurves)
        and (rig in bag.slot.users() or not bag.slot.users())
    ]
"""


@pytest.fixture
def rename(client, artist):
    artist.load("rig")
    artist(HELPERS)
    return lambda: client.call("bone_rename_with_refs", objectName="Rig", boneName="Spine", newName="Chest")


def test_actions_groups_and_settings_follow_and_the_other_rig_is_left_alone(rename, artist):
    artist("""
        loose = D.objects.new('Loose', D.meshes.new('Loose')); loose.parent = rig; loose.vertex_groups.new(name='Spine')
        stranger = D.objects.new('Stranger', D.meshes.new('Stranger')); stranger.vertex_groups.new(name='Spine')
        pin = other.constraints.new('COPY_LOCATION'); pin.target, pin.subtarget = body, 'Spine'
    """)
    assert "warnings" not in rename()
    assert artist("= paths('Walk'), paths('Idle'), paths('Sway')") == [[CHEST], [CHEST], [SPINE]]
    assert artist("= [o.vertex_groups.keys() for o in (body, loose, stranger)]") == [
        ["Root", "Chest"],
        ["Chest"],
        ["Spine"],
    ]
    users = (
        "body.modifiers['Smooth'].vertex_group, body.data.shape_keys.key_blocks['Bulge'].vertex_group, pin.subtarget"
    )
    assert artist(f"= {users}, other.data.bones.keys()") == ["Chest", "Chest", "Chest", ["Spine"]]


@pytest.mark.parametrize(
    ("root", "path", "follows"),
    [
        ("rig", 'pose.bones["Spine"].location[0]', True),
        ("rig", 'pose.bones["Spine"].location.x', True),
        ("rig", 'pose.bones["Spine"].rotation_euler[1]', True),
        ("rig", 'data.bones["Spine"].length', True),
        ("rig.data", 'bones["Spine"].head_local[2]', True),
        ("C.scene", 'objects["Rig"].pose.bones["Spine"].scale.z', True),
        ("other", 'pose.bones["Spine"].location[0]', False),
    ],
)
def test_driver_variables_follow(rename, artist, root, path, follows):
    artist(f"""
        target = driver(body, 'location', 0).variables.new().targets[0]
        target.id_type = {root}.id_type; target.id = {root}; target.data_path = {path!r}
    """)
    assert rename()["ok"]
    assert artist("= target.data_path") == (path.replace("Spine", "Chest") if follows else path)


def test_a_driver_on_an_armature_bone_follows(rename, artist):
    artist("driver(rig.data.bones['Spine'], 'bbone_easein')")
    assert rename()["ok"]
    assert artist("= rig.data.animation_data.drivers[0].data_path") == 'bones["Chest"].bbone_easein'


@pytest.mark.parametrize(
    ("expression", "after", "warns"),
    [
        (
            "bpy.data.objects['Rig'].pose.bones['Spine'].length",
            "bpy.data.objects['Rig'].pose.bones[\"Chest\"].length",
            False,
        ),
        ('bpy.data.objects["Other"].pose.bones["Spine"].length', None, False),
        ('self.parent.pose.bones["Spine"].length', None, True),
        ('lookup("Spine")', None, True),
    ],
)
def test_expressions_follow_or_are_reported(rename, artist, expression, after, warns):
    artist(f"scripted = driver(body, 'location', 0); scripted.expression = {expression!r}")
    assert ("warnings" in rename()) is warns
    assert artist("= scripted.expression") == (after or expression)


def test_an_unassigned_action_that_fits_two_rigs_is_reported(rename, artist):
    artist("D.actions['Idle'].slots[0].name_display = 'Anyone'")
    assert "Idle" in rename()["warnings"][0]
    assert artist("= paths('Idle')") == [SPINE]


def test_a_slot_shared_by_two_rigs_keeps_moving_both(rename, client, artist):
    artist("""
        other.animation_data.action = D.actions['Walk']
        other.animation_data.action_slot = rig.animation_data.action_slot
    """)
    with artist.unchanged():
        arguments = {"objectName": "Rig", "boneName": "Spine", "newName": "Chest"}
        client.refused(
            "STEP_FAILED",
            "batch",
            commands=[{"command": "bone_rename_with_refs", "params": arguments}, {"command": "nope"}],
        )
    assert "Walk" in rename()["warnings"][0]
    moved = "rig.pose.bones['Chest'].location.x, other.pose.bones['Spine'].location.x"
    assert artist(f"C.scene.frame_set(20)\n= {moved}") == [0.5, 0.5]


@pytest.mark.parametrize(
    "conflict", ["body.vertex_groups.new(name='Chest')", "body.modifiers.new('Second', 'ARMATURE').object = other"]
)
def test_a_vertex_group_conflict_is_refused(rename, artist, conflict):
    artist(conflict)
    with artist.unchanged():
        assert rename()["errorCode"] == "IN_USE"


def test_a_rollback_keeps_references_that_already_had_the_new_name(rename, client, artist):
    artist("D.objects['Gaze'].constraints[0].subtarget = 'Chest'")
    arguments = {"objectName": "Rig", "boneName": "Spine", "newName": "Chest"}
    with artist.unchanged():
        client.refused(
            "STEP_FAILED",
            "batch",
            commands=[{"command": "bone_rename_with_refs", "params": arguments}, {"command": "nope"}],
        )


@pytest.mark.parametrize("scene", ["rig", *real_files("bones=")])
def test_every_bone_can_be_renamed_without_changing_any_animation(client, artist, scene):
    artist.load(scene)
    artist(SAMPLE)
    rigs = artist("= {o.name: [o.data.bones.keys(), slots_of(o)] for o in D.objects if o.pose and not o.library}")
    assert rigs
    for rig, (bones, slots) in rigs.items():
        if scene == "rig" and rig == "Other":
            slots = [slot for slot in slots if slot[0] != "Idle"]  # the one that is meant for Rig
        artist.load(scene)
        before = artist(f"= sample({rig!r}, {slots!r})")
        artist.load(scene)
        for bone in bones:
            history = artist("mark()\n= history()")
            arguments = {"objectName": rig, "boneName": bone, "newName": f"new {bone}"}
            client.ok("bone_rename_with_refs", **arguments)
            assert artist("= history()") == [*history, f"Rename bone: new {bone}"]
            client.ok("undo")
            assert artist("= changes(undone=True)") == []
            client.ok("redo")
        assert artist(f"= sample({rig!r}, {slots!r})") == pytest.approx(before, abs=1e-5)
