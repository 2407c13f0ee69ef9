"""Starts Blender with the probe inside it, and asks the probe things."""

import compileall
import json
import secrets
import select
import socket
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import BinaryIO, Self

from blendcheck.model.errors import CannotRun, Lost
from blendcheck.model.requests import Answer, Request, name_of
from blendcheck.sandbox import blenders
from blendcheck.sandbox.patience import time_left
from blendcheck.sandbox.sandbox import Sandbox, find_program
from blendcheck.session.display import open_display

PROBE = Path(__file__).parents[1] / "probe" / "main.py"
START_SECONDS = 120


class ProbeError(Exception):
    """A probe function raised. `traceback` is from inside Blender."""

    def __init__(self, message: str, traceback: str) -> None:
        super().__init__(message)
        self.traceback = traceback


class Blender:
    """One Blender process. It starts in the background; the first `ask` waits for it."""

    def __init__(
        self,
        sandbox: Sandbox,
        *,
        executable: str | None = None,
        python: str | None = None,
        version: str | None = None,
        window: bool = False,
        env: Mapping[str, str] | None = None,
        timeout: float = 600,
    ) -> None:
        env = dict(env or {})
        if window:
            executable = executable or _application(is_wheel_named=bool(python or version))
        if window and "DISPLAY" not in env:
            env |= open_display(sandbox)
        if executable:
            mode = ["--no-window-focus", "-noaudio"] if window else ["--background"]
            command = [executable, *mode, "--factory-startup", "--disable-autoexec", "--python", str(PROBE)]
        else:
            command = [python or blenders.python_with(version), "-P", str(PROBE)]
        self.is_shared = not (executable or python) and command[0] == sys.executable  # with the harness
        self.timeout = timeout
        self._sandbox = sandbox
        self._token = secrets.token_hex(16)
        self._socket = sandbox.new_socket()
        self._socket.bind(("127.0.0.1", 0))
        self._socket.listen()
        self.port: int = self._socket.getsockname()[1]
        self._replies: BinaryIO | None = None
        address = f"{self.port} {self._token}"
        try:
            self.child = sandbox.spawn("Blender", command, {**env, "BLENDCHECK_PROBE": address})
        except CannotRun:
            self._socket.close()
            raise
        if sandbox.has_own_network and not sys.dont_write_bytecode:  # What Blender compiles there is thrown away.
            compileall.compile_dir(PROBE.parent, quiet=2)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def ask(self, request: Request[Answer]) -> Answer:
        """Have the probe answer a request, on Blender's main thread."""
        replies = self._replies = self._replies or self._accept()
        self.child.begin_request()
        try:
            self._socket.settimeout(self.timeout)
            self._socket.sendall(json.dumps([name_of(type(request)), vars(request)]).encode() + b"\n")
            if not any(select.select([self._socket], [], [], left)[0] for left in time_left(self.timeout)):
                raise TimeoutError
            line = replies.readline()
        except TimeoutError:
            raise Lost(f"Blender hung: no answer in {self.timeout:g} s") from None
        except OSError:
            line = b""
        if not line.endswith(b"\n"):
            raise Lost(f"Blender {self.child.obituary() or 'closed the connection'}")
        reply = json.loads(line)
        if "refusal" in reply:
            raise CannotRun(reply["refusal"])
        if "error" in reply:
            raise ProbeError(reply["error"], reply["traceback"])
        answer: Answer = reply["result"]
        return answer

    def close(self) -> None:
        self._sandbox.stop(self.child)
        if self._replies:
            self._replies.close()
        self._socket.close()

    def _accept(self) -> BinaryIO:
        deadline = time.monotonic() + START_SECONDS
        self._socket.settimeout(0.1)
        while time.monotonic() < deadline:
            try:
                channel, _ = self._socket.accept()
            except TimeoutError:
                if ending := self.child.obituary(wait=0):
                    raise CannotRun(f"Blender did not start: it {ending}") from None
                continue
            channel.settimeout(5)
            try:
                greeting = channel.recv(len(self._token))
            except OSError:
                greeting = b""
            if secrets.compare_digest(greeting, self._token.encode()):
                channel.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._socket.close()
                self._socket = channel
                return channel.makefile("rb")
            channel.close()
        raise CannotRun(f"Blender did not start in {START_SECONDS} s{self.child.last_output()}")


def _application(*, is_wheel_named: bool) -> str:
    """The Blender for a window, when no `executable` is given."""
    if not is_wheel_named and (found := find_program("blender")):
        return str(found)
    cause = (
        "`python`, `version` and --blender-version choose the wheel" if is_wheel_named else "no `blender` is on PATH"
    )
    raise CannotRun(
        f"--window needs the Blender application, since the bpy wheel has no window, but {cause}. "
        "Name the application as `executable` under [blender]."
    )
