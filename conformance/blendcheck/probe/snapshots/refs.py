"""Turns pointers into names."""

from functools import cache
from pathlib import PureWindowsPath
from typing import Any

import bpy

from blendcheck.probe.snapshots.rules import LEFT_OUT
from blendcheck.probe.snapshots.values import Ref, make

# The collection that holds each kind of part, so that a pointer to one can follow its rename.
_PARTS = {"Bone": "bones", "EditBone": "bones", "PoseBone": "bones", "Node": "nodes", "ShapeKey": "key_blocks"}


def lineage(rna: Any) -> list[str]:
    """A type's name, then those of its bases."""
    return [rna.identifier, *lineage(rna.base)] if rna else []


@cache
def _collections() -> dict[str, str]:
    """The `bpy.data` collection of each type of datablock."""
    props = bpy.types.BlendData.bl_rna.properties
    return {
        p.fixed_type.identifier: p.identifier for p in props if p.type == "COLLECTION" and p.identifier != "all_ids"
    }


@cache
def kinds() -> list[str]:
    """The `bpy.data` collections that a snapshot holds."""
    left_out = frozenset().union(*LEFT_OUT.values())
    return sorted(name for name in _collections().values() if f"BlendData.{name}" not in left_out)


@cache
def kind(cls: Any) -> str | None:
    known = _collections() | _PARTS
    return next((known[name] for name in lineage(cls.bl_rna) if name in known), None)


def name(struct: Any) -> str:
    try:
        return struct.name  # type: ignore[no-any-return]
    except UnicodeDecodeError as error:  # old files hold names that are not UTF-8
        return error.object.decode(errors="surrogateescape")


def datablock(block: Any) -> Ref | None:
    if block is None:
        return None
    library = block.library
    return make(Ref, (kind(block.__class__) or "ids", name(block), library and name(library), ""))


def part(struct: Any) -> Ref | str | None:
    """Names something that another collection of the same datablock owns."""
    if struct is None:
        return None
    if home := kind(struct.__class__):
        return Ref(home, name(struct))
    for key in ("name", "identifier", "info"):
        if isinstance(text := getattr(struct, key, None), str):
            return text
    try:
        return str(struct.path_from_id())
    except ValueError:
        return str(struct.bl_rna.identifier)


@cache
def holds_bundled_brushes(path: str) -> bool:
    """Blender links its own brushes on entering a paint mode, and keeps them across undo and loads."""
    return PureWindowsPath(path).match("assets/brushes/essentials_brushes-*.blend")
