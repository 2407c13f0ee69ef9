"""A small add-on whose tools each break one rule, beside twins that keep it.

It serves MCP over HTTP from a thread, runs tools from a `bpy.app.timers` callback, and answers in a JSON text block.
ZOO_TOOLS names the modules of tools to load.
"""

import os
from importlib import import_module

from . import bridge


def register():
    for module in os.environ.get("ZOO_TOOLS", "correct broken batches").split():
        import_module(f".{module}", __name__)
    bridge.start(int(os.environ["ZOO_PORT"]))
