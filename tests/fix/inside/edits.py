"""Handlers as people write them, and an artist's history to run them in."""

import bmesh
import bpy
from scene import enter, leave, load

from blendcheck.model.change import describe, is_outside_undo
from blendcheck.probe import history
from blendcheck.probe.snapshots.capture import take
from blendcheck.probe.snapshots.compare import diff

# Each is a list of lines, so that a test can stop it after any of them. They are for the `studio` scene.
EDITS = {
    "move": ["O['Cube'].location.x += 1", "O['Ball'].rotation_mode = 'QUATERNION'"],
    "rename": ["O['Floor'].name = 'Ground'", "O['Ground'].data.name = 'Ground'", "O['Ground'].name = 'Floor'"],
    "add": ["ops.mesh.primitive_cube_add()", "C.object.data.materials.append(D.materials.new('New'))"],
    "unused": ["D.meshes.new('Unused')"],
    "remove": ["D.objects.remove(O['Target'])", "D.materials.remove(D.materials['Metal'])"],
    "remove with data": ["D.meshes.remove(O['Cube'].data)"],
    "delete": ["only('Ball')", "ops.object.delete()"],
    "join": ["only('Floor')", "O['Cube'].select_set(True)", "ops.object.join()"],
    "convert": ["only('Title')", "ops.object.convert(target='MESH')"],
    "boolean": [
        "only('Floor')",
        "O['Floor'].modifiers.new('Cut', 'BOOLEAN').object = O['Cube']",
        "ops.object.modifier_apply(modifier='Cut')",
        "D.objects.remove(O['Cube'])",
    ],
    "bevel": [
        "only('Cube')",
        "enter('Cube', 'EDIT')",
        "ops.mesh.select_all(action='SELECT')",
        "ops.mesh.bevel(offset=0.1)",
        "leave()",
    ],
    "vertex": ["O['Cube'].data.vertices[0].co.z += 1"],
    "silent vertex": [
        "O['Floor'].data.vertices.foreach_set('co', [v.co[i] + 1 for v in O['Floor'].data.vertices for i in range(3)])"
    ],
    "share": ["O['Floor'].data = O['Cube'].data", "O['Floor'].data.materials.clear()"],
    "weights": ["O['Floor'].vertex_groups.new(name='Top')", "O['Floor'].vertex_groups[-1].add([0], 0.5, 'ADD')"],
    "bone": ["only('Rig')", "enter('Rig', 'EDIT')", "O['Rig'].data.edit_bones.new('Tail').tail = (0, 1, 0)", "leave()"],
    "pose": ["O['Rig'].pose.bones[0].location.y += 1", "O['Rig'].pose.bones[0].constraints.new('COPY_LOCATION')"],
    "key": [
        "O['Floor'].keyframe_insert('scale', frame=len(D.objects))",
        "C.scene.frame_set(C.scene.frame_current + 1)",
    ],
    "nodes": [
        "D.materials['Paint'].node_tree.nodes.new('ShaderNodeTexNoise')",
        "D.materials['Paint'].node_tree.links.clear()",
    ],
    "world": ["C.scene.world.color.r += 0.1", "C.scene.world = D.worlds.new('Night')"],
    "scene": ["C.scene.render.resolution_x += 1", "D.scenes.new('Extra')", "D.scenes.remove(D.scenes['Backstage'])"],
    "marker": ["C.scene.timeline_markers.new('Beat', frame=3)"],
    "property": ["O['Cube']['mass'] = O['Cube'].get('mass', 0) + 1", "C.scene['notes'] = {'a': [1, 2], 'b': 'text'}"],
    "membership": [
        "D.collections['Extras'].objects.link(O['Floor'])",
        "O['Floor'].users_collection[-1].objects.unlink(O['Floor'])",
    ],
    "collection": ["D.collections.remove(D.collections['Props'])"],
    "hide": ["O['Floor'].hide_set(not O['Floor'].hide_get())", "only('Light')"],
    "parent": ["O['Light'].parent = O['Floor']"],
    "pushes": [
        "ops.ed.undo_push(message='Mine')",
        "O['Light'].data.energy += 1",
        "ops.mesh.primitive_plane_add('EXEC_DEFAULT', True)",
    ],
}
MODES = {"object": None, "edit": ("Cube", "EDIT"), "edit-armature": ("Rig", "EDIT"), "pose": ("Rig", "POSE")}


def only(name):
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj.name == name)
    bpy.context.view_layer.objects.active = bpy.data.objects[name]


def perform(lines):
    for line in lines:
        names = {"bpy": bpy, "ops": bpy.ops, "C": bpy.context, "D": bpy.data, "O": bpy.data.objects}
        exec(line, names | {"only": only, "enter": enter, "leave": leave})


def fail_after(lines):
    perform(lines)
    raise LookupError("no such thing")


def artist_edit(label):
    """An edit in the present mode, pushed as the interface would."""
    obj = bpy.context.object
    if bpy.context.mode == "EDIT_MESH":
        mesh = bmesh.from_edit_mesh(obj.data)
        next(iter(mesh.verts)).co.x += 0.25
        bmesh.update_edit_mesh(obj.data)
    elif bpy.context.mode == "EDIT_ARMATURE":
        obj.data.edit_bones[0].head.x += 0.25
    else:
        bpy.data.objects["Camera"].location.z += 1
    if label:
        history.push(label)


def start(mode="object", redo=False, unpushed=False):
    load("studio")
    history.push("Original")
    if MODES[mode]:
        only(MODES[mode][0])
        history.push("Select")
        enter(*MODES[mode])
        history.push("Toggle mode")
    artist_edit("First")
    if redo:
        artist_edit("Second")
        history.move("undo")
    if unpushed:
        if mode != "edit-armature":  # Moved bones count as new parts.
            artist_edit(None)
        perform(
            ["O['Floor'].scale.y = 3", "O['Cube']['by hand'] = 2", "C.scene.frame_end = 77", "D.texts.new('Notes')"]
        )


def look():
    bpy.context.view_layer.update()
    return take()


def since(before):
    return [describe(change) for change in diff(before, look())]


def undoable_since(before):
    found = diff(before, look())
    return [
        describe(change) for change in found if not (is_outside_undo(change) or change["path"].startswith("context."))
    ]


def labels():
    return tuple([step["label"] for step in steps] for steps in history.read().values())
