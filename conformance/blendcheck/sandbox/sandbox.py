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
from blendcheck.model.text import clip, printable
from blendcheck.sandbox import reaper

# What programs need in order to load and run. Nothing else of the user's environment reaches a child.
INHERITED = (
    *("PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "OPENBLAS_CORETYPE"),
    *("SYSTEMROOT", "SYSTEMDRIVE", "COMSPEC", "PATHEXT", "WINDIR", "PROCESSOR_ARCHITECTURE"),
)
# Below the ports that the system hands out, one of which it could hand out again before a child has bound it.
PORTS = range(20_000, 32_000, 2)


class Sandbox:
    def __init__(self) -> None:
        self.root = Path(tempfile.mkdtemp(prefix="blendcheck-")).resolve()
        self.home, self.work, self.logs = (self.root / name for name in ("home", "work", "logs"))
        for folder in (self.home, self.work, self.logs):
            folder.mkdir()
        self._children: list[Child] = []
        self._claims = ExitStack()
        self._reaper = subprocess.Popen(
            [sys.executable, "-P", reaper.__file__, str(self.root)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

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

    def spawn(
        self, name: str, command: Sequence[str], env: Mapping[str, str], *, piped: bool = False, cwd: Path | None = None
    ) -> "Child":
        """Start `command`, by default in the work folder. Its output, unless piped, goes to a log."""
        env = self._environment() | dict(env)
        program = shutil.which(command[0], path=env.get("PATH"))
        if program is None:
            raise CannotRun(f"cannot start {name}: {command[0]} was not found or is not executable")
        log = self.logs / f"{len(self._children)}.log"
        try:
            with log.open("ab") as output:
                process = subprocess.Popen(
                    [Path(program).absolute(), *command[1:]],
                    cwd=cwd or self.work,
                    env=env,
                    stdin=subprocess.PIPE if piped else subprocess.DEVNULL,
                    stdout=subprocess.PIPE if piped else output,
                    stderr=output,
                    start_new_session=True,
                )
        except (OSError, ValueError) as error:
            raise CannotRun(f"cannot start {name}: {command[0]}: {error}") from error
        self._tell_reaper(f"+{process.pid}")
        self._children.append(Child(process, log))
        return self._children[-1]

    def stop(self, child: "Child") -> None:
        if not child.stopped:
            child.stopped = True
            reaper.kill_tree(child.process.pid)
            child.process.wait()
            self._tell_reaper(f"-{child.process.pid}")

    def close(self) -> None:
        for child in self._children:
            self.stop(child)
        self._claims.close()
        if self._reaper.returncode is None:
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


class Child:
    def __init__(self, process: "subprocess.Popen[bytes]", log: Path) -> None:
        self.process = process
        self.log = log
        self.stopped = False

    def obituary(self, wait: float = 2) -> str | None:
        """How the process ended, with its last output, or None if it is still running after `wait` seconds."""
        try:
            code = self.process.wait(wait)
        except subprocess.TimeoutExpired:
            return None
        return (f"was killed by signal {-code}" if code < 0 else f"exited with code {code}") + self.last_output()

    def last_output(self) -> str:
        with self.log.open("rb") as log:
            log.seek(max(0, self.log.stat().st_size - 4000))
            lines = log.read().decode(errors="replace").strip().splitlines()[-6:]
        return "".join(f"\n  | {printable(clip(line, 300))}" for line in lines)
