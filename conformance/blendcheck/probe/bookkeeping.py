"""The properties in which an add-on keeps its own status. Changes to them are no tool's work."""

import re
from typing import Any

import bpy

from blendcheck.model.change import Change
from blendcheck.model.requests import answers
from blendcheck.model.requests import bookkeeping as requests
from blendcheck.probe.snapshots import refs

_patterns: set[str] = set()


@answers(requests.Declare)
def declare(paths: list[str]) -> None:
    """Each path covers all that is under it, and `*` stands for any text."""
    _patterns.update(".*".join(map(re.escape, path.split("*"))) + r"($|[.\[])" for path in paths)


def learn(target: Any, name: str, is_key: bool) -> None:
    """Note a store that the add-on makes while idle, if it is to a property of its own and not one of Blender's."""
    if not (name and issubclass(type(target), bpy.types.bpy_struct) and target.id_data):
        return
    declared = target.bl_rna.properties.get(name)
    if is_key or (declared and declared.is_runtime):
        block, name = refs.datablock(target.id_data), re.escape(name)
        _patterns.add(rf'{block.kind if block else ""}\[.*(\.{name}|\["{name}"\])$')


def without(changes: list[Change]) -> list[Change]:
    if not _patterns:
        return changes
    pattern = re.compile("|".join(_patterns.copy()))
    return [change for change in changes if not pattern.match(change["path"])]
