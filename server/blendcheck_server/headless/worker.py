"""The worker process: Blender as a Python module, serving the bridge until its standard input ends."""

import json
import os
import sys
import threading
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import IO, Any


def main() -> None:
    front = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # Blender prints to standard output from C, which would garble the reports.
    # On Windows a library such as numpy cannot load while a thread waits for standard input, so that is moved too.
    orders = os.fdopen(os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    setup = json.loads(orders.readline())
    try:
        import_module("bpy")  # The add-on uses bpy only if it has been imported already.
        from .folders import JournalFolder
        from .journal import Journal

        folder = JournalFolder(Path(setup["journal"]))
        folder.worker_lock.acquire()
        journal = Journal(folder)
        journal.open_scene(setup["acknowledged"])
    except Exception as error:
        hint = " Install Blender's system libraries, or use --connect." if isinstance(error, ImportError) else ""
        _report(front, {"error": f"{error}{hint}"})
        return
    from ..addon.bridge import Bridge

    bridge = Bridge(0, setup["secret"], journal.answer)
    _report(front, {"port": bridge.port})
    waiting = threading.Thread(target=orders.read, daemon=True)
    waiting.start()
    while waiting.is_alive():
        bridge.poll(timeout=0.1)
    try:
        recovery = journal.close()
    except (OSError, RuntimeError) as error:
        _report(front, {"error": str(error)})
        return
    if recovery:
        _report(front, {"recovery": str(recovery)})
        print(f"blendcheck-server: unsaved work is in {recovery}", file=sys.stderr, flush=True)


def _report(front: IO[str], report: dict[str, Any]) -> None:
    with suppress(OSError):  # The front may have gone, and there may still be work to save.
        print(json.dumps(report), file=front, flush=True)


if __name__ == "__main__":
    main()
    os._exit(0)  # Blender's own exit is slow, and there is nothing left to do.
