"""Lines of JSON on the pipes of a server that is already running."""

import contextlib
import json
import subprocess
import threading
from collections.abc import Mapping
from queue import SimpleQueue
from typing import IO, Any

from blendcheck.client.transports import MAX_MESSAGE_BYTES, OVERSIZED, Ended, Inbox, read_message


class Stdio:
    """A thread for each pipe, so that a server which stops reading or writing cannot block the harness."""

    def __init__(self, process: "subprocess.Popen[bytes]", inbox: Inbox) -> None:
        self._outbox: SimpleQueue[bytes] = SimpleQueue()
        threading.Thread(target=_read, args=(process.stdout, inbox), daemon=True).start()
        threading.Thread(target=_write, args=(process.stdin, self._outbox), daemon=True).start()

    def send(self, message: dict[str, Any], headers: Mapping[str, str]) -> None:
        self._outbox.put(json.dumps(message).encode() + b"\n")

    def close(self) -> None:
        self._outbox.put(b"")


def _read(stdout: IO[bytes], inbox: Inbox) -> None:
    with stdout:
        while line := stdout.readline(MAX_MESSAGE_BYTES + 1):
            if len(line) > MAX_MESSAGE_BYTES:
                return inbox.put(OVERSIZED)
            if text := line.decode(errors="replace").strip():
                inbox.put(read_message(text))
    return inbox.put(Ended("closed its stdout"))


def _write(stdin: IO[bytes], outbox: SimpleQueue[bytes]) -> None:
    with contextlib.suppress(OSError), stdin:
        for line in iter(outbox.get, b""):
            stdin.write(line)
            stdin.flush()
