"""A process that a sandbox has started, and the end of what it has printed."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from blendcheck.model.text import clip, printable
from blendcheck.sandbox import reaper

if TYPE_CHECKING:
    import psutil
if sys.platform == "win32":
    from blendcheck.sandbox import windows

    CREATION_FLAGS = windows.SUSPENDED
else:
    CREATION_FLAGS = 0

MAX_OUTPUT_BYTES = 32 * 2**20  # for one request
KEPT_BYTES = 4000


class Child:
    """`process` has been started with `CREATION_FLAGS`. If `is_wrapped`, it only waits for the real one.

    `output` is the pipe that it prints to.
    """

    def __init__(self, process: "subprocess.Popen[bytes]", output: int, is_wrapped: bool) -> None:
        self.process = process
        if sys.platform == "win32":
            self._group = windows.ProcessGroup(process.pid)
        self._is_wrapped = is_wrapped
        self._tail = b""
        self._printed = 0
        self._has_flooded = False
        self._reader = threading.Thread(target=self._read, args=(output,), daemon=True)
        self._reader.start()

    def begin_request(self) -> None:
        """Count its output from here."""
        self._printed = 0

    def obituary(self, wait: float = 2) -> str | None:
        """How the process ended, with its last output, or None if it is still running after `wait` seconds."""
        try:
            code = self.process.wait(wait)
        except subprocess.TimeoutExpired:
            return None
        self._reader.join(0.5)  # A process that it started may keep the pipe open.
        if self._has_flooded:
            return f"printed more than the limit of {MAX_OUTPUT_BYTES // 2**20} MiB{self.last_output()}"
        return (f"was killed by signal {-code}" if code < 0 else f"exited with code {code}") + self.last_output()

    def last_output(self) -> str:
        lines = self._tail.decode(errors="replace").strip().splitlines()[-6:]
        return "".join(f"\n  | {printable(clip(line, 300))}" for line in lines)

    def family(self) -> "list[psutil.Process]":
        """The real process and its descendants."""
        return reaper.family(self.process.pid)[self._is_wrapped :] if self.process.poll() is None else []

    @contextmanager
    def paused(self) -> Iterator[None]:
        import psutil

        family = self.family()
        try:
            for process in family:
                with suppress(psutil.Error):
                    process.suspend()
            if sys.platform == "linux" and self._is_wrapped and family:  # The wrapper stops when its child has.
                with suppress(ChildProcessError):
                    os.waitid(os.P_PID, self.process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
            yield
        finally:
            for process in reaper.family(self.process.pid) if family else ():
                with suppress(psutil.Error):
                    process.resume()

    def kill(self) -> None:
        if sys.platform == "win32":
            self._group.kill()
        elif not self._is_wrapped:
            reaper.kill_tree(self.process.pid)
        # A wrapper must live to collect its child, or the namespaces would wait for someone else to.
        while self.process.poll() is None:
            reaper.kill(self.family())
            if sys.platform == "linux":
                self.process.send_signal(signal.SIGCONT)
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(0.1)

    def _read(self, output: int) -> None:
        with open(output, "rb", buffering=0) as pipe:
            while data := pipe.read(2**16):
                self._tail = (self._tail + data)[-KEPT_BYTES:]
                self._printed += len(data)
                if self._printed > MAX_OUTPUT_BYTES:
                    self._has_flooded = True
                    return self.kill()
        return None
