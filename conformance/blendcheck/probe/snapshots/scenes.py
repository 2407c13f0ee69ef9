"""Reads collections, view layers, material slots and sequencer channels."""

from collections import OrderedDict
from typing import Any

import bpy

from blendcheck.probe.snapshots import bulk, reader, refs
from blendcheck.probe.snapshots.reader import special
from blendcheck.probe.snapshots.values import Paths, Ref, Setting, fields, quote

_CHANNEL_NAMES = [f"Channel {index}" for index in range(129)]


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


@special("SequenceEditor.channels", "MetaStrip.channels")
def _channels(owner: Any) -> Any:
    """There are always 129, nearly all untouched."""
    channels, found = owner.channels, Paths()
    flags = (bulk.column(channels, "SequenceTimelineChannel", name).data for name in ("lock", "mute"))
    if channels.keys() == _CHANNEL_NAMES and not any(1 in column for column in flags):
        return None
    for index, channel in enumerate(channels):
        values, defaults = (channel.name, channel.lock, channel.mute), (f"Channel {index}", False, False)
        if values != defaults:
            settings = zip(("name", "lock", "mute"), values, defaults, strict=True)
            found |= {
                f"[{index}].{name}": Setting(value, default) for name, value, default in settings if value != default
            }
    return found or None
