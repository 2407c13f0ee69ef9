"""Refuses a value that animation or a driver would replace the next time Blender evaluates the scene."""

from collections.abc import Iterator, Sequence
from typing import Any

from .blender import Struct, bpy
from .contract import invalid
from .properties import read, same


def channelbags(action: Struct) -> Iterator[Struct]:
    return (bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags)


def drivers_of(datablock: Struct) -> list[Struct]:
    return [curve for curve in datablock.animation_data.drivers if not curve.mute] if datablock.animation_data else []


def curves_acting_on(datablock: Struct) -> list[Struct]:
    """Its drivers, and the channels that its action and its NLA strips play."""
    animation = datablock.animation_data
    if animation is None:
        return []
    tracks = [track for track in animation.nla_tracks if animation.use_nla and not track.mute]
    players = [animation, *(strip for track in tracks for strip in track.strips if not strip.mute)]
    channels = [curve for player in players for curve in _played(player) if not curve.mute]
    return [*drivers_of(datablock), *channels]


def refuse_change(owner: Struct, attribute: str, value: Any, curves: Sequence[Struct]) -> None:
    """Call it before the change. A component that one of the curves controls may only be given the value it has."""
    if not curves:
        return
    path, current = owner.path_from_id(attribute), read(owner, attribute)
    for curve in curves:
        if curve.data_path != path:
            continue
        if isinstance(current, tuple):
            unchanged = same(current[curve.array_index], value[curve.array_index])
        else:
            unchanged = same(current, value)
        if not unchanged:
            cause = "is driven" if curve.driver else "is animated"
            raise invalid(
                f"{path} of {owner.id_data.name!r} {cause}, so Blender would override this value. "
                "An animated transform can be keyed with action_set."
            )


def _played(player: Struct) -> list[Struct]:
    """The curves that animation data or an NLA strip plays."""
    if player.action is None:
        return []
    if bpy.app.version < (4, 4):
        return list(player.action.fcurves)
    return [curve for bag in channelbags(player.action) if bag.slot == player.action_slot for curve in bag.fcurves]
