"""The worker process: Blender as a Python module, serving the bridge until its standard input ends."""

import json
import os
import shutil
import sys
import threading
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import IO, Any


def main() -> None:
    front = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # Blender prints from C
    setup = json.loads(sys.stdin.readline())
    try:
        import_module("bpy")  # before the add-on, which looks for it
        from .journal import Journal

        journal = Journal(Path(setup["journal"]).resolve())
        journal.open_scene(setup["file"], setup["acknowledged"])
    except Exception as error:
        if not setup["acknowledged"]:
            shutil.rmtree(setup["journal"], ignore_errors=True)
        hint = " Install Blender's system libraries, or use --connect." if isinstance(error, ImportError) else ""
        _greet(front, {"error": f"{error}{hint}"})
        return
    from ..addon.bridge import Bridge

    bridge = Bridge(0, setup["secret"], journal.answer)
    _greet(front, {"port": bridge.port})
    waiting = threading.Thread(target=sys.stdin.read, daemon=True)
    waiting.start()
    while waiting.is_alive():
        bridge.poll(timeout=0.1)
    if recovery := journal.close():
        print(f"blendcheck-server: unsaved work is in {recovery}", file=sys.stderr, flush=True)


def _greet(front: IO[str], greeting: dict[str, Any]) -> None:
    with suppress(OSError):  # the front has gone, and there may still be work to save
        print(json.dumps(greeting), file=front, flush=True)


if __name__ == "__main__":
    main()
    os._exit(0)  # Blender's own exit is slow, and there is nothing left to do
