"""Reads the rest of what RNA alone does not give, or gives in a form that depends on the route."""

from collections import OrderedDict
from pathlib import PureWindowsPath
from typing import Any

import bpy

from blendcheck.state import bulk, reader, refs
from blendcheck.state.reader import special
from blendcheck.state.values import Bulk, Paths, Ref, Setting, fields, quote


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
    for label, value in fields(reader.record(collection)).items():
        if value is True:
            found[path + label] = Setting(True, False)
    for child in collection.children:
        _layer_flags(child, f"{path}.children[{quote(refs.name(child))}]", found)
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
        _links.setdefault(link.to_socket, []).append(Ref("nodes", refs.name(link.from_node), None, tail))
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


@special("NodeTreeInterface.root", label=".root_panel")
def _root_panel(interface: Any) -> Any:
    """Before Blender 5.2 it can be reached only from an item."""
    root = next((item.parent for item in interface.items_tree), None)
    settings = (
        {".description": Setting(root.description, ""), ".default_closed": Setting(root.default_closed, False)}
        if root
        else {}
    )
    return Paths({label: setting for label, setting in settings.items() if setting.value}) or None


@special("SequenceEditor.channels", "MetaStrip.channels")
def _channels(owner: Any) -> Any:
    """There are always 129, nearly all untouched."""
    found = Paths()
    for index, channel in enumerate(owner.channels):
        values, defaults = (channel.name, channel.lock, channel.mute), (f"Channel {index}", False, False)
        if values != defaults:
            settings = zip(("name", "lock", "mute"), values, defaults, strict=True)
            found |= {
                f"[{index}].{name}": Setting(value, default) for name, value, default in settings if value != default
            }
    return found or None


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


@special("ID.is_runtime_data")
def _is_runtime(block: Any) -> bool:
    """It is arbitrary in the parts of a datablock that Blender adds while upgrading an old file."""
    return bool(block.is_runtime_data and not block.is_embedded_data)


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


@special("ImageFormatSettings.linear_colorspace_settings")
def _output_colorspace(settings: Any) -> Any:
    """Blender leaves it unset until it first writes an image."""
    space = settings.linear_colorspace_settings
    unset = "Linear Rec.709" if settings.has_linear_colorspace else "sRGB"
    return Paths({".name": space.name or unset, ".is_data": space.is_data})


def _own_brush(name: str) -> None:
    @special(f"Paint.{name}")
    def read(paint: Any) -> Any:
        """Blender fills in its bundled brush whenever it happens to be loaded."""
        brush = getattr(paint, name)
        is_bundled = brush and brush.library and refs.holds_bundled_brushes(brush.library.filepath)
        return None if is_bundled else refs.datablock(brush)


_own_brush("brush")
_own_brush("eraser_brush")


@special("LibraryWeakReference.filepath")
def _appended_from(reference: Any) -> str:
    """Without the folder, which for Blender's own assets is wherever it is installed."""
    return PureWindowsPath(reference.filepath).name


@special("ParticleSystem.particles")
def _particles(system: Any) -> Any:
    """Only combed hair is stored. Other particles are simulated."""
    return [reader.ordered(hair.hair_keys) for hair in system.particles] if system.is_edited else None


@special("ParticleSystem.point_cache")
def _particle_cache(system: Any) -> Any:
    """Blender fits an emitter's frame range to the scene whenever it runs the simulation."""
    cache = reader.record(system.point_cache)
    if system.settings.type == "HAIR":
        return cache
    return (cache[0], *(fields(cache) | {".frame_start": None, ".frame_end": None}).values())


@special("ParticleSettings.trail_count")
def _trail_count(settings: Any) -> int:
    """New settings hold 0, which Blender makes 1 when it next reads them in."""
    return int(settings.trail_count or 1)
