"""Starts and ends a worker process. It reads one line of set-up, and reports in lines of JSON."""

import json
import subprocess
from contextlib import suppress
from pathlib import Path

import filelock

from ..addon import wire
from ..addon.contract import Json
from .folders import JournalFolder
from .interpreter import python_with_bpy

# The worker's Python may be another than this one. It gets these folders last, so that Blender keeps its own packages.
_FOLDERS = (Path(__file__).parents[2], Path(filelock.__file__).parents[1])
_RUN = "import runpy, sys; sys.path += sys.argv[2:]; runpy.run_module(sys.argv[1], run_name='__main__')"


def start(journal: JournalFolder, secret: str, acknowledged: int) -> "subprocess.Popen[bytes]":
    # The worker has its own process group, so that it can still save when a client kills the front's group.
    worker = subprocess.Popen(
        [python_with_bpy(), "-P", "-c", _RUN, f"{__package__}.worker", *map(str, _FOLDERS)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        bufsize=0,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
    assert worker.stdin
    with suppress(OSError):  # If it has died already, whoever reads its report finds that out.
        worker.stdin.write(wire.encode({"journal": str(journal.path), "secret": secret, "acknowledged": acknowledged}))
    return worker


def finish(worker: "subprocess.Popen[bytes]") -> Json:
    """End the worker's input, which tells it to write any unsaved work and exit. Returns its last report."""
    output, _ = worker.communicate()
    reports = output.splitlines()
    return dict(json.loads(reports[-1])) if reports else {}
