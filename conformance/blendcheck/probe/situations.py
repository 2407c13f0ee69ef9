"""Makes the open scene like one that an artist has been working in, in one respect at a time."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import bpy

from blendcheck.model.requests import answers
from blendcheck.model.requests import situations as requests
from blendcheck.model.requests.situations import BYSTANDER, ODD_NAME, Situation
from blendcheck.model.trace import Entity
from blendcheck.probe import busy, history, translation

# For each kind of part, the path from its object to a number that a driver could read.
_DRIVER_PATHS = {
    "bone": 'pose.bones["{}"].location[0]',
    "modifier": 'modifiers["{}"].show_render',
    "constraint": 'constraints["{}"].influence',
    "shape_key": 'data.shape_keys.key_blocks["{}"].value',
}


class _Named(NamedTuple):
    """What a call names."""

    things: list[Entity]
    objects: list[Any]  # those of the view layer that it names, else the owners of the parts that it names
    renders: bool


@answers(requests.Arrange)
def arrange(situation: Situation, things: list[Entity], renders: bool) -> bool:
    names = [thing["name"] for thing in things if thing["kind"] == "object"]
    names = names or [owner for thing in things if thing["kind"] in _DRIVER_PATHS for owner in thing["owners"][:1]]
    found = map(bpy.context.view_layer.objects.get, dict.fromkeys(names))
    objects = [obj for obj in found if obj and not (obj.library or obj.override_library)]
    if not _ARRANGERS[situation](_Named(things, objects, renders)):
        return False
    bpy.context.view_layer.update()
    history.push("Arrange")
    return True


@answers(requests.GaveUpCleanly)
def gave_up_cleanly() -> None:
    busy.note_clean()


@answers(requests.PushStep)
def push_step() -> None:
    history.push("Artist's step")


def _select(objects: list[Any]) -> None:
    layer = bpy.context.view_layer
    layer.update()
    for obj in layer.objects:
        obj.select_set(obj in objects)
    layer.objects.active = next(iter(objects), None)


def _copy(obj: Any, *, own_data: bool) -> Any:
    copy = obj.copy()
    copy.name = BYSTANDER
    copy.location.y += 20
    if own_data and obj.data:
        copy.data = obj.data.copy()
    bpy.context.scene.collection.objects.link(copy)
    return copy


def _add_siblings(named: _Named) -> None:
    """Put another part of the same kind beside each that the call names."""
    for obj in named.objects:
        kinds = {thing["kind"] for thing in named.things if thing["owners"] == [obj.name]}
        if "modifier" in kinds:
            obj.modifiers.new(BYSTANDER, "SIMPLE_DEFORM")
        if "constraint" in kinds:
            obj.constraints.new("LIMIT_SCALE").name = BYSTANDER
        if "vertex_group" in kinds:
            obj.vertex_groups.new(name=BYSTANDER)
        if "uv_map" in kinds:
            obj.data.uv_layers.new(name=BYSTANDER)


def _focused(named: _Named) -> bool:
    _add_siblings(named)
    if named.objects:
        _copy(named.objects[0], own_data=True)
        _select(named.objects)
    return bool(named.objects)


def _distracted(named: _Named) -> bool:
    _add_siblings(named)
    if named.objects:
        _select([_copy(named.objects[0], own_data=True)])
        return True
    mesh = bpy.data.meshes.new(BYSTANDER)
    mesh.from_pydata([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], [], [(0, 1, 2, 3)])
    obj = bpy.data.objects.new(BYSTANDER, mesh)
    obj.location, obj.rotation_euler, obj.scale = (0, 20, 0), (0, 0, 1), (2, 2, 2)
    obj.modifiers.new(BYSTANDER, "SOLIDIFY")
    bpy.context.scene.collection.objects.link(obj)
    _select([obj])
    return True


def _unselected(_: _Named) -> bool:
    _select([])
    return True


def _at_work(named: _Named) -> bool:
    scene = bpy.context.scene
    scene.cursor.location = (-1.5, 2.5, 3.5)
    scene.frame_set(scene.frame_current + 2)
    scene.tool_settings.transform_pivot_point = "INDIVIDUAL_ORIGINS"
    scene.tool_settings.mesh_select_mode = (False, True, False)
    scene.tool_settings.use_keyframe_insert_auto = True
    bpy.context.preferences.edit.use_keyframe_insert_available = False  # Else only animated channels are keyed.
    if not named.renders:
        scene.render.engine = "BLENDER_EEVEE" if bpy.app.version >= (5, 0) else "BLENDER_EEVEE_NEXT"
    return True


def _shared(named: _Named) -> bool:
    obj = next((obj for obj in named.objects if obj.data), None)
    return bool(obj and _copy(obj, own_data=False))


def _linked(named: _Named) -> bool:
    """Move the first object that the call names into a library, else its first material."""
    materials = (bpy.data.materials[thing["name"]] for thing in named.things if thing["kind"] == "material")
    block = next(iter(named.objects or materials), None)
    if not block or block.library or not bpy.data.filepath:
        return False
    kind = "objects" if named.objects else "materials"
    path = str(Path(bpy.data.filepath).with_name("blendcheck-library.blend"))
    bpy.data.libraries.write(path, {block}, path_remap="ABSOLUTE")
    with bpy.data.libraries.load(path, link=True) as (_, wanted):
        setattr(wanted, kind, [block.name])
    block.user_remap(getattr(wanted, kind)[0])
    data = getattr(block, "data", None)
    bpy.data.batch_remove([block, data] if data and data.users == 1 else [block])
    return True


def _hidden(named: _Named) -> bool:
    for obj in named.objects[:1]:
        obj.hide_set(True)
    return bool(named.objects)


def _excluded(named: _Named) -> bool:
    for obj in named.objects[:1]:
        shelf = bpy.data.collections.new("Shelved")
        bpy.context.scene.collection.children.link(shelf)
        for home in obj.users_collection:
            home.objects.unlink(obj)
        shelf.objects.link(obj)
        bpy.context.view_layer.layer_collection.children[shelf.name].exclude = True
    return bool(named.objects)


def _rotation_mode(named: _Named) -> bool:
    """Objects start with Euler angles and bones with quaternions. Give each the other."""
    bones = [thing["name"] for thing in named.things if thing["kind"] == "bone"]
    for obj in named.objects:
        for item in (obj, *(bone for bone in (obj.pose.bones if obj.pose else ()) if bone.name in bones)):
            item.rotation_mode = "XYZ" if item.rotation_mode == "QUATERNION" else "QUATERNION"
    return bool(named.objects)


def _animated(named: _Named) -> bool:
    """The keys hold the present value, so that they move nothing."""
    still = [obj for obj in named.objects if not (obj.animation_data and obj.animation_data.action)]
    for obj in still:
        for frame in (1, 20):
            obj.keyframe_insert("delta_location", frame=frame)
    return bool(still)


def _empty_slot(named: _Named) -> bool:
    able = [obj for obj in named.objects if obj.type in ("MESH", "CURVE", "FONT") and not obj.data.library]
    for obj in able:
        obj.data.materials.append(None)
    return bool(able)


def _referenced(named: _Named) -> bool:
    """Drive a new object by each part that the call names."""
    paths = [
        (obj, _DRIVER_PATHS[thing["kind"]].format(bpy.utils.escape_identifier(thing["name"])))
        for thing in named.things
        for obj in named.objects
        if thing["kind"] in _DRIVER_PATHS and obj.name in thing["owners"]
    ]
    if not paths:
        return False
    follower = bpy.data.objects.new(BYSTANDER, None)
    bpy.context.scene.collection.objects.link(follower)
    driver = follower.driver_add("empty_display_size").driver
    driver.type = "SUM"
    for obj, path in paths:
        target = driver.variables.new().targets[0]
        target.id, target.data_path = obj, path
    return True


def _translated(named: _Named) -> bool:
    translation.begin(keep={thing["name"] for thing in named.things})
    return True


def _renamed(named: _Named) -> bool:
    name = next((thing["name"] for thing in named.things if thing["kind"] == "object"), None)
    obj = next((obj for obj in named.objects if obj.name == name), None)
    if obj:
        obj.name = ODD_NAME
    return bool(obj)


_ARRANGERS: dict[Situation, Callable[[_Named], bool]] = {
    "focused": _focused,
    "distracted": _distracted,
    "unselected": _unselected,
    "at-work": _at_work,
    "shared": _shared,
    "linked": _linked,
    "hidden": _hidden,
    "excluded": _excluded,
    "rotation-mode": _rotation_mode,
    "animated": _animated,
    "empty-slot": _empty_slot,
    "referenced": _referenced,
    "translated": _translated,
    "renamed": _renamed,
    "busy": lambda _: busy.begin(),
}
