"""Lists everything in the file that has a name which a tool could take or return."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import bpy

from blendcheck.model.change import OPTIONAL_ATTRIBUTE
from blendcheck.model.requests import answers
from blendcheck.model.requests import entities as requests
from blendcheck.model.trace import Entity

DATABLOCKS = {
    "object": "objects",
    "material": "materials",
    "collection": "collections",
    "scene": "scenes",
    "action": "actions",
    "node_group": "node_groups",
    "image": "images",
    "texture": "textures",
    "world": "worlds",
    "text": "texts",
    "mesh": "meshes",
    "armature": "armatures",
    "curve": "curves",
    "light": "lights",
    "camera": "cameras",
    "lattice": "lattices",
    "annotation": "annotations" if hasattr(bpy.data, "annotations") else "grease_pencils",
}


def index() -> list[Entity]:
    return [
        {
            "kind": kind,
            "name": name,
            "type": str(getattr(item, "type", "")),
            "owners": owners,
            "uid": 0 if owners else item.session_uid,
        }
        for kind, items, owners in _groups()
        for item in items
        if (name := getattr(item, "name", None) or getattr(item, "info", ""))
    ]


@answers(requests.Ties)
def ties() -> list[tuple[str, str, int]]:
    """How much hangs on each thing: its parts, its users, and whatever holds its name.

    It is -1 for a thing that a tool may well refuse to work on, because it is linked or out of sight.
    """
    users, mentions = bpy.data.user_map(), Counter(_names_held())
    groups = [(kind, list(items), owners) for kind, items, owners in _groups()]
    parts = Counter(owners[0] for _, items, owners in groups if owners for _ in items)
    found: dict[tuple[str, str], int] = {}
    for kind, items, owners in groups:
        for item in items:
            name, block = getattr(item, "name", ""), item.id_data
            number = mentions[name] if owners else len(users.get(item, ())) + parts[name]
            if isinstance(item, bpy.types.Object):
                number += len(users.get(item.data, ())) + len(item.material_slots) + bool(item.animation_data)
            elif kind == "node":
                number = (
                    sum(socket.is_linked for socket in (*item.inputs, *item.outputs))
                    + bool(item.inputs)
                    + bool(item.outputs)
                )
            is_hidden = isinstance(block, bpy.types.Object) and not block.visible_get()
            number = -1 if block.library or block.override_library or is_hidden else number
            found[kind, name] = max(number, found.get((kind, name), -1))
    return [(kind, name, number) for (kind, name), number in found.items()]


@answers(requests.Sockets)
def sockets() -> dict[str, dict[str, list[str]]]:
    """For each node, the names of its inputs and of its outputs."""
    nodes = (node for kind, items, _ in _groups() if kind == "node" for node in items)
    return {
        node.name: {
            side: [item.name for item in getattr(node, side) if item.name and item.enabled]
            for side in ("inputs", "outputs")
        }
        for node in nodes
    }


def _names_held() -> Iterator[str]:
    """The names of parts, each time that something refers to one as text."""
    paths: list[str] = []
    for action in bpy.data.actions:
        bags = (bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags)
        paths += {curve.data_path for bag in bags for curve in bag.fcurves}
    for block in (*bpy.data.objects, *bpy.data.shape_keys):
        for curve in block.animation_data.drivers if block.animation_data else ():
            paths += [curve.data_path, *(item.targets[0].data_path for item in curve.driver.variables)]
    yield from (name for path in paths for name in re.findall(r'\["(.*?)"\]', path))
    for kind, items, owners in _groups():
        for item in items if owners or kind == "object" else ():
            fields = ("subtarget", "vertex_group", "parent_bone", *(["name"] if kind == "vertex_group" else []))
            yield from (getattr(item, field) for field in fields if getattr(item, field, ""))


def _groups() -> Iterator[tuple[str, Any, list[str]]]:
    for kind, collection in DATABLOCKS.items():
        yield kind, getattr(bpy.data, collection), []
    for obj in bpy.data.objects:
        yield from ((kind, items, [obj.name]) for kind, items in _parts(obj))
        for bone in obj.pose.bones if obj.pose else ():
            yield "constraint", bone.constraints, [obj.name, bone.name]
    for owner in (*bpy.data.materials, *bpy.data.worlds, *bpy.data.lights, *bpy.data.textures, *bpy.data.scenes):
        if getattr(owner, "node_tree", None):
            yield "node", owner.node_tree.nodes, [owner.name]
    for group in bpy.data.node_groups:
        yield "node", group.nodes, [group.name]
    for scene in bpy.data.scenes:
        yield "collection", [scene.collection], [scene.name]
        yield "view_layer", scene.view_layers, [scene.name]
        yield "marker", scene.timeline_markers, [scene.name]
        editor = scene.sequence_editor
        yield "strip", getattr(editor, "strips_all", ()), [scene.name]
    for annotation in getattr(bpy.data, DATABLOCKS["annotation"]):
        yield "layer", annotation.layers, [annotation.name]


def _parts(obj: Any) -> Iterator[tuple[str, Any]]:
    yield "modifier", obj.modifiers
    yield "constraint", obj.constraints
    yield "vertex_group", obj.vertex_groups
    yield "particle_system", obj.particle_systems
    if obj.animation_data:
        yield "track", obj.animation_data.nla_tracks
    if keys := getattr(obj.data, "shape_keys", None):
        yield "shape_key", keys.key_blocks
    if obj.type == "ARMATURE":
        yield "bone", obj.data.edit_bones if obj.data.is_editmode else obj.data.bones
        yield "bone_collection", obj.data.collections_all
    elif obj.type == "MESH":
        yield "uv_map", obj.data.uv_layers
        yield "attribute", _attributes(obj.data)
    elif obj.type == "GREASEPENCIL":
        yield "layer", obj.data.layers


def _attributes(mesh: Any) -> Iterator[Any]:
    """Colour attributes first, then the others that are neither UV maps nor Blender's own."""
    yield from mesh.color_attributes
    listed = {*mesh.uv_layers.keys(), *mesh.color_attributes.keys()}
    for item in mesh.attributes:
        if not (item.is_internal or item.is_required or item.name in listed or OPTIONAL_ATTRIBUTE.fullmatch(item.name)):
            yield item
