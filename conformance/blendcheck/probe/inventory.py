"""Lists what is unused, who shows which data, and which handlers are there. It also saves and reopens the file."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import bpy

from blendcheck.model.requests import answers
from blendcheck.model.requests import inventory as requests
from blendcheck.probe import dangling, scene
from blendcheck.probe.snapshots import refs


@answers(requests.Take)
def take() -> requests.Inventory:
    blocks = [block for kind in refs.kinds() for block in getattr(bpy.data, kind)]
    wearers = defaultdict(list)
    for obj in bpy.data.objects:
        for data in filter(None, (obj.data, getattr(obj.data, "shape_keys", None))):
            wearers[str(refs.datablock(data))].append(refs.name(obj))
    return {
        "dangling": [found for block in blocks if block.users for found in dangling.held_by(block)],
        "unused": {str(block.session_uid): str(refs.datablock(block)) for block in blocks if not block.users},
        "used": {str(block.session_uid): str(refs.datablock(block)) for block in blocks if block.users},
        "wearers": wearers,
        "handlers": {name: list(map(_name, handlers)) for name, handlers in _handler_lists().items()},
    }


@answers(requests.AddNeighbour)
def add_neighbour() -> None:
    for handlers in _handler_lists().values():
        handlers.append(another_addons_handler)


def another_addons_handler(*_: Any) -> None:
    pass


@answers(requests.Reopen)
def reopen() -> bool:
    if not bpy.data.filepath:
        return False
    copy = Path(bpy.data.filepath).with_name("blendcheck-reopened.blend")  # Relative paths hold beside the file.
    try:
        bpy.ops.wm.save_as_mainfile(filepath=str(copy), copy=True, compress=False, relative_remap=False)
    except RuntimeError:  # as when a file that should be packed is missing
        return False
    scene.load(str(copy))
    copy.unlink()
    return True


def _handler_lists() -> dict[str, list[Any]]:
    everything = {name: getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers)}
    return {name: handlers for name, handlers in everything.items() if isinstance(handlers, list)}


def _name(handler: Any) -> str:
    handler = getattr(handler, "func", handler)
    return str(getattr(handler, "__qualname__", type(handler).__name__))
