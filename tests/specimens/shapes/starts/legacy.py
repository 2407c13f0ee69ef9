"""It works only as a legacy add-on. The test puts a manifest that Blender rejects beside it."""

import os

from . import bridge

bl_info = {"name": "Shape", "blender": (4, 0, 0)}


def register():
    assert not __name__.startswith("bl_ext.")
    bridge.open_at(int(os.environ["SHAPE_PORT"]))
