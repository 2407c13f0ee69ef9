"""It serves MCP itself, with version 1 of the SDK, which blendcheck's own environment cannot hold."""

import os
import queue
import threading
from concurrent.futures import Future

import bpy
from mcp.server.fastmcp import FastMCP

from . import bridge

server = FastMCP("shape", port=int(os.environ.get("SHAPE_PORT", bridge.DEFAULT_PORT)))
waiting = queue.SimpleQueue()


def on_main_thread(*call):
    waiting.put((future := Future(), call))
    return future.result()


@server.tool()
def list_objects() -> dict:
    return on_main_thread("list_objects", {})


@server.tool()
def add_empty(name: str) -> dict:
    return on_main_thread("add_empty", {"name": name})


def work():
    while not waiting.empty():
        future, call = waiting.get()
        future.set_result(bridge.call(*call))
    return 0.02


def register():
    threading.Thread(target=server.run, args=("streamable-http",), daemon=True).start()
    bpy.app.timers.register(work, persistent=True)
