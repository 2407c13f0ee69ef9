"""Linux namespaces, made with util-linux, in which children see only each other and cannot write the user's files."""

import contextlib
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Any

WARDEN = Path(__file__).with_name("warden.py")
SHARED_FOLDERS = ("/tmp", "/var/tmp", "/dev/shm")
CAP_SYS_ADMIN = 1 << 21


@dataclass(frozen=True)
class Isolation:
    """What the children may reach."""

    network: bool = False  # whether they share the machine's network
    opened: Sequence[Path] = ()  # folders in which their writes are real
    sources: Sequence[Path] = ()  # where they are installed; writes there succeed, and are thrown away


class Refused(Exception):
    """The system does not allow namespaces. The message is its reason."""


class Namespaces:
    def __init__(self, scratch: Path, isolation: Isolation) -> None:
        self._unshare, self._nsenter = _program("unshare"), _program("nsenter")
        self._scratch = scratch
        self._is_privileged = _is_privileged()
        self._has_own_network = not isolation.network
        self._lock = threading.Lock()
        self._folder = os.open(scratch, os.O_RDONLY)
        (scratch / "layers").mkdir()
        flags = ["--mount", "--ipc", "--pid", "--fork", "--kill-child", "--mount-proc"]
        flags += ["--net"] * self._has_own_network
        flags += [] if self._is_privileged else ["--user", "--map-current-user", "--keep-caps"]
        self._warden, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._warden.send(json.dumps(_plan(scratch, isolation)).encode())
        with theirs:
            self._process = subprocess.Popen(
                [self._unshare, *flags, sys.executable, "-I", "-S", WARDEN],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                start_new_session=True,
            )
        with contextlib.suppress(ConnectionError):
            if self._warden.recv(16):
                return
        raise Refused(self.close().strip().rpartition("\n")[2])

    @property
    def root(self) -> Path:
        """The files as they are seen inside."""
        return Path(f"/proc/{self._process.pid}/root")

    def enter(self, cwd: Path) -> list[str]:
        """What to put before a command to run it inside. This parent ends with the command's code or signal."""
        pid = self._process.pid
        flags = [f"--target={pid}", "--mount", "--ipc", f"--pid=/proc/{pid}/ns/pid_for_children"]
        flags += ["--net"] * self._has_own_network
        flags += [] if self._is_privileged else ["--user", "--preserve-credentials"]
        # nsenter's own --wd would open the folder outside, where it can be written.
        return [self._nsenter, *flags, self._unshare, f"--wd={cwd}", "--"]

    def new_socket(self, *kind: int) -> socket.socket:
        """A socket that belongs to the network inside. `kind` is as for `socket.socket`."""
        return self._ask(kind=kind)

    def door_to(self, host: str, port: int) -> str:
        """The path of a Unix socket that leads to a TCP address inside."""
        name = f"door-{port}"
        if not (self._scratch / name).exists():
            self._ask(kind=[socket.AF_UNIX], door=name, forward=[host, port]).close()
        return f"/proc/self/fd/{self._folder}/{name}"  # The folder's own path may be too long for a socket.

    def close(self) -> str:
        """End every process inside. Returns what the warden complained of."""
        self._warden.close()
        os.close(self._folder)
        return self._process.communicate()[1].decode(errors="replace")

    def _ask(self, **request: Any) -> socket.socket:
        with self._lock:
            self._warden.send(json.dumps(request).encode())
            answer, descriptors, _, _ = socket.recv_fds(self._warden, 4096, 1)
        if not descriptors:
            raise OSError(answer.decode() or "the sandbox has ended")
        return socket.socket(fileno=descriptors[0])


def _program(name: str) -> str:
    if path := shutil.which(name):
        return path
    raise Refused(f"{name}, of util-linux, is not installed")


def _is_privileged() -> bool:
    """Root needs no user namespace, and in one it could not read other users' files."""
    effective = re.findall(r"CapEff:\s*(\w+)", Path("/proc/self/status").read_text())[0]
    return os.geteuid() == 0 and bool(int(effective, 16) & CAP_SYS_ADMIN)


def _plan(scratch: Path, isolation: Isolation) -> dict[str, Any]:
    # A layer also hides the Unix sockets beneath it, which is why the runtime folder gets one.
    own = [*isolation.sources, *(Path(os.environ[key]) for key in ("HOME", "XDG_RUNTIME_DIR") if key in os.environ)]
    shared = [[os.path.realpath(folder)] for folder in SHARED_FOLDERS if Path(folder).is_dir()]
    return {
        "scratch": str(scratch),
        "opened": [str(folder.resolve()) for folder in isolation.opened],
        "layered": [*shared, *map(_own_folders, own)],
        "ownNetwork": not isolation.network,
    }


def _own_folders(path: Path) -> list[str]:
    """The unbroken run of the user's own folders that ends at `path`, outermost first.

    A layer cannot take a write beneath a folder of another user, unless the run is root's.
    """
    path = Path(os.path.realpath(path))
    folders = [folder for folder in (path, *path.parents) if folder.name and os.path.isdir(folder)]  # noqa: PTH112
    return [str(folder) for folder in takewhile(lambda folder: os.geteuid() in (0, folder.stat().st_uid), folders)][
        ::-1
    ]
