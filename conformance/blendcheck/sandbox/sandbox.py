"""A scratch folder and profile, and the child processes that live in it."""

import os
import random
import shutil
import site
import socket
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

from blendcheck.model.errors import CannotRun
from blendcheck.sandbox import reaper
from blendcheck.sandbox.child import CREATION_FLAGS, Child
from blendcheck.sandbox.namespaces import Isolation, Namespaces, Refused
from blendcheck.sandbox.traffic import Traffic

# What programs need in order to load and run. Nothing else of the user's environment reaches a child.
INHERITED = (
    *("PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "OPENBLAS_CORETYPE"),
    *("SYSTEMROOT", "SYSTEMDRIVE", "COMSPEC", "PATHEXT", "WINDIR", "PROCESSOR_ARCHITECTURE", "USERNAME"),
)
# Below the ports that the system hands out, one of which it could hand out again before a child has bound it.
PORTS = range(20_000, 32_000, 2)


class Sandbox:
    """With `isolation`, the children run in namespaces. Where the system has none to give, `refusal` says why."""

    def __init__(self, isolation: Isolation | None = None) -> None:
        self.root = Path(tempfile.mkdtemp(prefix=reaper.PREFIX)).resolve()
        self.home, self.work = self.root / "home", self.root / "work"
        for folder in (self.home, self.work):
            folder.mkdir()
        self._running: list[Child] = []
        self._claims = ExitStack()
        if sys.platform == "win32":
            self._claims.enter_context((self.root / reaper.IN_USE).open("w"))
        self._reaper = subprocess.Popen(
            [sys.executable, "-P", reaper.__file__, str(self.root)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),  # to outlive Ctrl+C, and a console that is closed
        )
        self._namespaces: Namespaces | None = None
        self.refusal: str | None = None
        if isolation and sys.platform != "linux":
            self.refusal = "only Linux has them"
        elif isolation:
            try:
                self._namespaces = Namespaces(self.root, isolation)
            except Refused as reason:
                self.refusal = str(reason)
        self._network = self._namespaces if isolation and not isolation.network else None
        self.has_own_network = self._network is not None
        self.traffic = Traffic(self._network)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def claim_port(self) -> int:
        """A free TCP port that no other sandbox will pick. The claim is a hold on the UDP port above it."""
        claim = self._claims.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        for port in random.SystemRandom().sample(PORTS, 100):
            with suppress(OSError), socket.socket() as trial:
                trial.bind(("127.0.0.1", port))
                claim.bind(("127.0.0.1", port + 1))
                return port
        raise CannotRun(f"no loopback port from {PORTS.start} to {PORTS.stop} is free")

    def new_socket(self, family: int = socket.AF_INET) -> socket.socket:
        """A TCP socket on the children's network."""
        return self._network.new_socket(family) if self._network else socket.socket(family)

    def door_to(self, host: str, port: int) -> str | None:
        """A Unix socket that leads to an address on the children's network, if that is not the harness's own."""
        return self._network.door_to(host, port) if self._network else None

    def as_seen_inside(self, path: Path) -> Path:
        """Where the harness finds what the children have at `path`."""
        return self._namespaces.root / path.resolve().relative_to("/") if self._namespaces else path

    def spawn(
        self, name: str, command: Sequence[str], env: Mapping[str, str], *, piped: bool = False, cwd: Path | None = None
    ) -> Child:
        """Start `command`, by default in the work folder. Of its output, unless piped, only the end is kept."""
        env = self._environment() | dict(env) | {reaper.MARK: str(self.root)}
        program = find_program(command[0], env.get("PATH"))
        if program is None:
            raise CannotRun(f"cannot start {name}: {command[0]} was not found or is not executable")
        wrapper = self._namespaces.enter(cwd or self.work) if self._namespaces else []
        reading, writing = os.pipe()
        try:
            process = subprocess.Popen(
                [*wrapper, program, *command[1:]],
                cwd=self.work if wrapper else cwd or self.work,
                env=env,
                stdin=subprocess.PIPE if piped else subprocess.DEVNULL,
                stdout=subprocess.PIPE if piped else writing,
                stderr=writing,
                start_new_session=True,
                creationflags=CREATION_FLAGS,
            )
        except (OSError, ValueError) as error:
            os.close(reading)
            raise CannotRun(f"cannot start {name}: {command[0]}: {error}") from error
        finally:
            os.close(writing)
        if not wrapper:
            self._tell_reaper(f"+{process.pid}")
        child = Child(process, reading, is_wrapped=bool(wrapper))
        self._running.append(child)
        return child

    def stop(self, child: Child) -> None:
        if child in self._running:
            self._running.remove(child)
            child.kill()
            self._tell_reaper(f"-{child.process.pid}")

    def close(self) -> None:
        for child in self._running.copy():
            self.stop(child)
        self._claims.close()
        self.traffic.close()
        if self._reaper.returncode is None:
            if self._namespaces:
                self._namespaces.close()
                self._tell_reaper("=")
            self._reaper.communicate()

    def _tell_reaper(self, line: str) -> None:
        assert self._reaper.stdin
        self._reaper.stdin.write(f"{line}\n".encode())

    def _environment(self) -> dict[str, str]:
        return {
            **{key: os.environ[key] for key in INHERITED if key in os.environ},
            **dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), str(self.home)),
            **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(self.root)),
            "BLENDER_USER_RESOURCES": str(self.home / "blender"),
            "OPENBLAS_NUM_THREADS": "1",  # Its idle threads spin while numpy loads.
            "PYTHONUSERBASE": site.getuserbase(),  # `pip install --user` packages, which follow HOME otherwise
        }


def find_program(name: str, path: str | None = None) -> Path | None:
    """A program on `path`, or at the place that `name` gives. On Windows the name may lack its extension."""
    is_placed = sys.platform == "win32" and Path(name).name != name  # `which` adds extensions only to a bare name.
    extensions = os.environ.get("PATHEXT", ".EXE").split(";") if is_placed else []
    found = (shutil.which(name + extension, path=path) for extension in (*extensions, ""))
    return next((Path(program).absolute() for program in found if program), None)


def why_not_isolated() -> str | None:
    """Why this system gives a sandbox no namespaces, or None if it does."""
    with Sandbox(Isolation()) as trial:
        return trial.refusal
