"""The script that Blender runs: it answers the harness and pumps the add-on's timers, on the main thread."""

import gc
import importlib
import importlib.util
import json
import os
import select
import socket
import sys
import traceback
from pathlib import Path
from typing import Any

SYSTEM_LIBRARIES = (
    "libx11-6 libxext6 libxfixes3 libxi6 libxrender1 libxxf86vm1 libxkbcommon0 libsm6 libice6 libgl1 libegl1"
)


def import_blender() -> None:
    try:
        importlib.import_module("bpy")
    except ModuleNotFoundError:
        sys.exit(f"{sys.executable} has no bpy package. Install it there, or set `executable` under [blender].")
    except ImportError as error:
        sys.exit(
            f"bpy cannot load a system library: {error}\n"
            f"On Debian or Ubuntu run: apt-get install {SYSTEM_LIBRARIES}\n"
            "Or set `executable` under [blender] in blendcheck.toml to a Blender that runs here."
        )


def import_harness() -> None:
    """Make `blendcheck` importable without exposing its neighbours, which may be built for another Python."""
    spec = importlib.util.spec_from_file_location("blendcheck", Path(__file__).parents[1] / "__init__.py")
    assert spec
    sys.modules["blendcheck"] = importlib.util.module_from_spec(spec)


def answer(request: str, params: dict[str, Any]) -> str:
    from blendcheck.model.errors import CannotRun
    from blendcheck.model.requests import handlers

    try:
        importlib.import_module(f"blendcheck.probe.{request.partition('.')[0]}")  # This registers its handlers.
        return json.dumps({"result": handlers[request](**params)})
    except CannotRun as refusal:
        return json.dumps({"refusal": str(refusal)})
    except Exception as error:
        return json.dumps({"error": f"{type(error).__name__}: {error}", "traceback": traceback.format_exc()})


def serve(port: str, token: str) -> None:
    import bpy

    from blendcheck.probe import timers

    channel = socket.create_connection(("127.0.0.1", int(port)))
    channel.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    channel.sendall(token.encode())
    requests = channel.makefile("rb")

    def has_request(seconds: float) -> bool:
        return bool(select.select([channel], [], [], seconds)[0])

    def answer_request() -> None:
        line = requests.readline()
        if not line:
            os._exit(0)  # An add-on's threads would hold up a normal exit.
        channel.sendall(answer(*json.loads(line)).encode() + b"\n")

    if not bpy.app.background:
        from blendcheck.probe import window

        return window.run(has_request, answer_request)
    while True:
        if has_request(timers.pump()):
            answer_request()


if __name__ == "__main__":
    gc.set_threshold(100_000)  # Imports and snapshots make many objects and little garbage.
    import_blender()
    import_harness()
    serve(*os.environ.pop("BLENDCHECK_PROBE").split())
