"""Reads the rest of what RNA alone does not give, or gives in a form that depends on the route."""

import os
from collections import OrderedDict
from typing import Any

import bpy

from blendcheck.state import bulk, reader, refs
from blendcheck.state.reader import special
from blendcheck.state.values import Bulk, Paths, Ref, quote


def members(blocks: Any) -> dict[Any, Any] | None:
    return dict.fromkeys(map(refs.datablock, blocks), True) or None


def _linked(blocks: Any, links: Any) -> list[tuple[Ref | None, Any]]:
    states = (link.light_linking.link_state for link in links)
    return [(refs.datablock(block), state == "INCLUDE" or state) for block, state in zip(blocks, states, strict=True)]


@special("Collection.objects")
def _objects(collection: Any) -> dict[Any, Any] | None:
    return dict(_linked(collection.objects, collection.collection_objects)) or None


@special("Collection.children")
def _children(collection: Any) -> dict[Any, Any] | None:
    return OrderedDict(_linked(collection.children, collection.collection_children)) or None


@special("ViewLayer.layer_collection")
def _layer_collection(layer: Any) -> Any:
    len(layer.objects)  # Blender brings a view layer up to date only when its objects are asked for
    return _layer_flags(layer.layer_collection, "", Paths()) or None


def _layer_flags(collection: Any, path: str, found: Paths) -> Paths:
    plan = reader.plan(collection)
    for name in plan.names:
        if getattr(collection, name) is True:
            found[f"{path}.{name}"] = True
    for child in collection.children:
        _layer_flags(child, f"{path}.children[{quote(child.name)}]", found)
    return found


@special("ViewLayer.objects", label=".hidden_objects")
def _hidden(layer: Any) -> Any:
    return members(item for item in layer.objects if item is not None and item.hide_get(view_layer=layer))


@special("ViewLayer.selected", label=".objects.selected", context=True)
def _selected(layer: Any) -> Any:
    return None if layer == bpy.context.view_layer else members(layer.objects.selected)


@special("ViewLayer.active", label=".objects.active", context=True)
def _active(layer: Any) -> Any:
    return None if layer == bpy.context.view_layer else refs.datablock(layer.objects.active)


@special("Object.material_slots")
def _material_slots(owner: Any) -> Any:
    """A slot that is linked to the data only repeats the data's materials."""
    return {
        index: reader.record(slot) for index, slot in enumerate(owner.material_slots) if slot.link != "DATA"
    } or None


_links: dict[Any, list[Any]] = {}  # of the tree that is being read, by the socket that they end at


@special("NodeTree.nodes")
def _nodes(tree: Any) -> Any:
    for link in sorted(tree.links, key=lambda link: link.multi_input_sort_id):
        tail = f".outputs[{quote(link.from_socket.identifier)}]{' (muted)' if link.is_muted else ''}"
        _links.setdefault(link.to_socket, []).append(Ref("nodes", link.from_node.name, None, tail))
    try:
        return reader.unordered(tree.nodes)
    finally:
        _links.clear()


@special("NodeSocket.links", label=".links")
def _socket_links(socket: Any) -> Any:
    return _links.get(socket)


@special("NodeTree.active", label=".nodes.active", context=True)
def _active_node(tree: Any) -> Any:
    return refs.part(tree.nodes.active)


@special("Text.lines")
def _lines(text: Any) -> list[str]:
    try:
        body = text.as_string()
    except UnicodeDecodeError as error:
        body = error.object.decode(errors="surrogateescape")
    return list(body.split("\n"))


@special("Image.pixels")
def _pixels(image: Any) -> Bulk | None:
    """Pixels that nobody has edited are those of the file or the generator, and reading them would load them."""
    return bulk.floats(image.pixels, image.channels) if image.is_dirty else None


@special("ID.preview")
def _preview(block: Any) -> Any:
    """Blender renders the other previews by itself."""
    preview = block.preview
    if preview is None:
        return None
    sizes = [size for size in ("image", "icon") if getattr(preview, f"is_{size}_custom")]
    return (
        Paths({f".{size}_pixels": bulk.floats(getattr(preview, f"{size}_pixels_float"), 4) for size in sizes}) or None
    )


@special("ParticleSystem.particles")
def _particles(system: Any) -> Any:
    """Only combed hair is stored. Other particles are simulated."""
    return [reader.ordered(hair.hair_keys) for hair in system.particles] if system.is_edited else None


def _muted(struct: Any, name: str) -> Any:
    """Blender logs a warning on every read of an enum that it has left unset."""
    stdout, null = os.dup(1), os.open(os.devnull, os.O_WRONLY)
    try:
        os.dup2(null, 1)
        return getattr(struct, name)
    finally:
        os.dup2(stdout, 1)
        os.close(stdout)
        os.close(null)


@special("ColorManagedInputColorspaceSettings.name")
def _colorspace(settings: Any) -> Any:
    return _muted(settings, "name")


@special("View3DShading.wireframe_color_type")
def _wireframe_color(shading: Any) -> Any:
    return _muted(shading, "wireframe_color_type")
