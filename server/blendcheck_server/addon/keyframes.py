"""Assigns actions and writes keys, reversibly."""

from collections.abc import Iterable

from . import find
from .blender import Struct, bpy
from .overrides import channelbags
from .properties import read
from .transaction import Transaction


def curves_of(action: Struct | None, slot: Struct | None) -> list[Struct]:
    if action is None:
        return []
    return [curve for bag in channelbags(action) if bag.slot == slot for curve in bag.fcurves]


def playing(obj: Struct) -> tuple[Struct | None, Struct | None]:
    """The object's action and slot."""
    data = obj.animation_data
    return (data.action, data.action_slot) if data else (None, None)


def players_of(slot: Struct) -> list[Struct]:
    return [obj for obj in bpy.data.objects if playing(obj)[1] == slot]


def choose_slot(tx: Transaction, obj: Struct, action: Struct, to_write: bool) -> Struct | None:
    """Blender picks a slot only if it has the object's name, and otherwise animates nothing."""
    current, slot = playing(obj)
    if current == action and slot:
        return slot
    suitable = [slot for slot in action.slots if slot.target_id_type in ("OBJECT", "UNSPECIFIED")]
    named = [slot for slot in suitable if slot.name_display == obj.name]
    if named:
        return named[0]
    if not to_write:
        return suitable[0] if suitable else None
    # If the action's only slot is named after an object that was renamed or deleted, this object takes it over.
    orphaned = len(suitable) == 1 and find.optional(tx, bpy.data.objects, suitable[0].name_display) is None
    if orphaned and not any(map(tx.alive, players_of(suitable[0]))):
        return suitable[0]
    tx.keep(action.slots, "active")
    return tx.add(action.slots, "OBJECT", obj.name)


def assign(tx: Transaction, obj: Struct, action: Struct, slot: Struct) -> None:
    if playing(obj) == (action, slot):
        return
    if obj.animation_data is None:
        obj.animation_data_create()
        tx.on_rollback(obj.animation_data_clear)
    data = obj.animation_data
    previous = data.action
    tx.keep(data, "action", "action_slot", "last_slot_identifier")
    data.action = action
    data.action_slot = slot
    tx.preserve(previous)


def write_key(tx: Transaction, action: Struct, slot: Struct, path: str, frame: int, values: Iterable[float]) -> None:
    tx.on_rollback(action.update_tag)  # Otherwise Blender goes on playing a channel that has been removed.
    layer = action.layers[0] if action.layers else tx.add(action.layers, "Layer")
    strip = layer.strips[0] if layer.strips else tx.add(layer.strips, type="KEYFRAME")
    curves = (strip.channelbag(slot) or tx.add(strip.channelbags, slot)).fcurves
    for index, value in enumerate(values):
        curve = curves.find(path, index=index) or tx.add(curves, path, index=index)
        if tx.first_touch(curve):
            _keep_points(tx, curve)
        curve.keyframe_points.insert(frame, value)


def _keep_points(tx: Transaction, curve: Struct) -> None:
    """Inserting a key also moves the handles of its neighbours."""
    attributes = ("type", "co", "handle_left", "handle_right")
    before = [[read(point, attribute) for attribute in attributes] for point in curve.keyframe_points]

    def restore() -> None:
        points, frames = curve.keyframe_points, {values[1][0] for values in before}
        for index in reversed(range(len(points))):
            if points[index].co.x not in frames:
                points.remove(points[index], fast=True)
        for point, values in zip(points, before, strict=True):
            for attribute, value in zip(attributes, values, strict=True):
                setattr(point, attribute, value)

    if before:
        tx.on_rollback(restore)
    else:
        tx.on_rollback(curve.keyframe_points.clear)
