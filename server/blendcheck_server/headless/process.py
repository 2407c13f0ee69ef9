"""Starts and ends a worker process. It reads one line of set-up, and reports in lines of JSON."""

import json
import subprocess
import sys
from contextlib import suppress

from ..addon import wire
from ..addon.contract import Json
from .folders import JournalFolder


def start(journal: JournalFolder, secret: str, acknowledged: int) -> "subprocess.Popen[bytes]":
    # The worker has its own process group, so that it can still save when a client kills the front's group.
    worker = subprocess.Popen(
        [sys.executable, "-P", "-m", f"{__package__}.worker"],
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
