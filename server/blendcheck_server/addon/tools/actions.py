"""The tool for animation."""

from collections.abc import Iterable
from contextlib import suppress

from .. import find, geometry, keyframes, overrides, poses
from ..blender import Struct, bpy
from ..contract import Code, Json, ToolError, invalid
from ..registry import Effect, Result, tool
from ..schema import array, integer, record, text, vector
from ..transaction import Transaction
from .params import OBJECT

MAX_KEYS = 10_000


@tool(
    "Set action",
    Effect.EDITS,
    params={
        "objectName": OBJECT,
        "actionName": text("The action to play, or with keys the name for a new one (at most 63 bytes)."),
        "keys": array(
            "Keyframes to write, in any order.",
            record(
                "A frame, and at least one of location, rotation and scale.",
                {
                    "frame": integer("The frame number.", -100_000, 100_000),
                    "boneName": text("Key this bone, relative to its rest pose, and not the object itself."),
                    "location": vector("Position [x, y, z] in metres."),
                    "rotation": vector("XYZ Euler angles in radians. Keep a bone's keys under half a turn apart."),
                    "scale": vector("Factors [x, y, z]."),
                },
                required=["frame"],
            ),
            1,
            MAX_KEYS,
        ),
    },
    refs=["actionName", "objectName"],
    failures=[
        Code.OBJECT_NOT_FOUND,
        Code.BONE_NOT_FOUND,
        (Code.ACTION_NOT_FOUND, "no such object action, and no keys"),
        Code.LINKED_DATA,
    ],
    idempotent=True,
    needs=(4, 5),
)
def action_set(tx: Transaction, object_name: str, action_name: str, keys: list[Json] | None = None) -> Result:
    """Animate an object or its bones: make it play an action and write keyframes into that, as one undo step.

    Use it for motion; for a fixed placement use object_update instead. With `keys`, a missing action is created and
    keys on the same frame are overwritten. Without, it only switches to `actionName`. The previous action stays in
    the file. Returns refs.actionName.
    """
    obj = find.editable_object(tx, object_name)
    channels = [channel for key in keys or () for channel in _channels(tx, obj, key)]
    _refuse_contradictions(channels)
    action = _action(tx, action_name, to_write=bool(keys))
    if keyframes.playing(obj)[0] != action:
        tx.apply_animation(obj)
    poses.hold_players(tx, action)
    slot = keyframes.choose_slot(tx, obj, action, to_write=bool(keys))
    if slot is None:
        raise ToolError(Code.ACTION_NOT_FOUND, f"The action {action.name!r} does not animate objects.")

    if not keys and not _drives(tx, obj, keyframes.curves_of(action, slot)):
        tx.warn(f"{action.name!r} has no keys for {obj.name!r} or its bones, so it moves nothing.")
    _guard_poses(tx, obj, action, slot, [path for path, _, _ in channels])
    tx.animated.add(action)
    keyframes.assign(tx, obj, action, slot)
    for path, frame, values in channels:
        keyframes.write_key(tx, action, slot, path, frame, values)
    return Result({"actionName": action.name, "objectName": obj.name})


def _action(tx: Transaction, name: str, to_write: bool) -> Struct:
    if to_write and find.optional(tx, bpy.data.actions, name) is None:
        find.require_free(tx, bpy.data.actions, name)
        action = tx.create(bpy.data.actions, name)
        action.use_fake_user = True
        return action
    action = find.named(tx, bpy.data.actions, name, Code.ACTION_NOT_FOUND)
    return find.editable(action) if to_write else action


def _drives(tx: Transaction, obj: Struct, curves: Iterable[Struct]) -> bool:
    tx.bones.flush()
    for curve in curves:
        with suppress(ValueError):
            obj.path_resolve(curve.data_path)
            return True
    return False


def _guard_poses(tx: Transaction, obj: Struct, action: Struct, slot: Struct, keyed: list[str]) -> None:
    """The object is about to be posed anew, and whatever shares its slot gets the keys too."""
    own_uses = 1 if keyframes.playing(obj)[0] == action else 0
    shared = action.users - action.use_fake_user > own_uses
    existing = [curve.data_path for curve in keyframes.curves_of(action, slot)]
    sharers = []
    if shared and keyed and existing:
        sharers = [other for other in keyframes.players_of(slot) if other != obj]
    for moved in (obj, *sharers):
        poses.hold_values(tx, moved, [*poses.animated_paths(moved), *existing, *keyed])
    if names := [other.name for other in sharers if tx.alive(other)]:
        tx.warn(f"{names} play the same channels of {action.name!r}, so the keys move them too.")


def _channels(tx: Transaction, obj: Struct, key: Json) -> list[tuple[str, int, list[float]]]:
    owner = find.owner(tx, obj, key.get("boneName"))
    values = geometry.transform(owner, key.get("location"), key.get("rotation"), key.get("scale"))
    if not values:
        raise invalid(f"The key at frame {key['frame']} needs a location, a rotation or a scale.")
    if "location" in values and "boneName" in key and owner.bone.use_connect:
        raise invalid(f"{owner.name!r} is connected to its parent, so Blender ignores its location.")
    for attribute, value in values.items():
        overrides.refuse_change(owner, attribute, value, overrides.drivers_of(obj))
    return [(owner.path_from_id(attribute), key["frame"], list(value)) for attribute, value in values.items()]


def _refuse_contradictions(channels: list[tuple[str, int, list[float]]]) -> None:
    seen: dict[tuple[str, int], list[float]] = {}
    for path, frame, values in channels:
        if seen.setdefault((path, frame), values) != values:
            raise invalid(f"Two keys give {path} different values at frame {frame}.")
