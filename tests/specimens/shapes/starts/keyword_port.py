"""A function with a keyword-only port starts the bridge, and each file load stops it."""

import bpy

from . import bridge


def start_bridge(*, port=bridge.DEFAULT_PORT):
    bridge.open_at(port)


def register():
    bpy.app.handlers.load_pre.append(bpy.app.handlers.persistent(lambda *_: bridge.close()))
