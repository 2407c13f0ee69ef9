"""Protects poses that the artist has not keyed yet. Blender overwrites them whenever their animation is changed."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from .blender import Struct, bpy
from .keyframes import curves_of, playing
from .properties import read
from .transaction import Transaction


def animated_paths(obj: Struct) -> set[str]:
    return {curve.data_path for curve in curves_of(*playing(obj))}


def hold_values(tx: Transaction, obj: Struct, paths: Iterable[str]) -> None:
    """Put these values back on rollback. Call it before the change, so that it is reversed after it."""
    held = {}
    for path in set(paths):
        with suppress(ValueError, AttributeError):  # A channel may name something that the object lacks.
            if tx.first_touch(place := _split(obj, path)):
                held[path] = read(*place)

    def restore() -> None:
        bpy.context.view_layer.update()
        for path, value in held.items():
            if read(*_split(obj, path)) != value:
                setattr(*_split(obj, path), value)

    if held:
        tx.on_rollback(restore)


def hold_players(tx: Transaction, action: Struct) -> None:
    """A change to any slot of an action poses everything that plays it."""
    if tx.first_touch(action) and action.users > action.use_fake_user:
        for obj in bpy.data.objects:
            if playing(obj)[0] == action:
                hold_values(tx, obj, animated_paths(obj))


@contextmanager
def kept(tx: Transaction, objects: Iterable[Struct]) -> Iterator[None]:
    """Keep the animated values of these objects through the block, and through a rollback of it."""
    values = []
    for obj in objects:
        tx.apply_animation(obj)
        paths = animated_paths(obj)
        hold_values(tx, obj, paths)
        for path in paths:
            with suppress(ValueError, AttributeError):
                values.append((*_split(obj, path), read(*_split(obj, path))))
    yield
    if values:
        tx.evaluate()
    for owner, attribute, value in values:
        if read(owner, attribute) != value:
            setattr(owner, attribute, value)


def _split(obj: Struct, path: str) -> tuple[Struct, str]:
    """A data path as an owner and an attribute. Blender takes `["key"]` as the attribute of a custom property."""
    if path.endswith('"]'):
        parent, attribute = path[: path.rindex('["')], path[path.rindex('["') :]
    else:
        parent, _, attribute = path.rpartition(".")
    return obj.path_resolve(parent) if parent else obj, attribute
