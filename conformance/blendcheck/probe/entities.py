"""Lists everything in the file that has a name which a tool could take or return."""

from collections.abc import Iterator
from typing import Any

import bpy

from blendcheck.model.change import OPTIONAL_ATTRIBUTE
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
