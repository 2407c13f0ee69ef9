"""It names the server's port variable, and never reads it."""

from . import bridge

PORT_VARIABLE = "SHAPE_PORT"


def register():
    bridge.open_at(bridge.DEFAULT_PORT)
