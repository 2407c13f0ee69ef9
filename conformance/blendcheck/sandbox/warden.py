"""The first process inside a sandbox's namespaces. When it ends, the kernel ends all the others.

Run as a script, it shields the user's files, brings loopback up, and then lends the harness its network until the
harness's end of the socket on stdin closes. It uses only the standard library, to start quickly.
"""

import contextlib
import ctypes
import fcntl
import json
import os
import signal
import socket
import struct
import sys
import threading
from pathlib import Path

# From linux/mount.h, linux/fcntl.h and linux/sockios.h.
MOUNT_SETATTR, ATTR_READ_ONLY, MS_BIND, MS_REC, AT_FDCWD, AT_RECURSIVE = 442, 1, 0x1000, 0x4000, -100, 0x8000
SIOCSIFFLAGS, IFF_UP = 0x8914, 1
LAYERS_SIZE = "2g"

_libc = ctypes.CDLL(None, use_errno=True)


def shield_files(scratch: str, opened: list[str], layered: list[list[str]]) -> None:
    """Make everything read-only but `scratch` and `opened`, and lay a throwaway layer over some folders.

    Each entry of `layered` lists alternatives, because a folder with a mount beneath it can refuse a layer.
    """
    folders = {scratch, *opened, *(folder for choices in layered for folder in choices)}
    original = {folder: f"/proc/self/fd/{os.open(folder, os.O_PATH)}" for folder in folders}
    _set_read_only("/", True, AT_RECURSIVE)
    _set_read_only("/proc", False)
    _mount("tmpfs", f"{scratch}/layers", "tmpfs", options=f"size={LAYERS_SIZE}")
    os.chdir(f"{scratch}/layers")
    covered: set[str] = set()
    for choices in sorted(layered):  # A parent comes before what it holds.
        for folder in choices:
            if folder in covered or _cover(folder, original[folder]):
                covered.add(folder)
                break
    for folder in sorted({scratch, *opened}):
        _mount(original[folder], folder, flags=MS_BIND | MS_REC)
        _set_read_only(folder, False)


def _cover(folder: str, original: str) -> bool:
    upper, work = (Path(f"{name}{Path(original).name}") for name in ("upper", "work"))
    try:
        upper.mkdir()
        work.mkdir()
        _mount("overlay", folder, "overlay", options=f"lowerdir={original},upperdir={upper},workdir={work},userxattr")
    except OSError:
        return False
    return True


def _mount(source: str, target: str, kind: str = "", flags: int = 0, options: str = "") -> None:
    names = map(os.fsencode, (source, target, kind))
    _check(_libc.mount(*names, ctypes.c_ulong(flags), options.encode()), target)


def _set_read_only(target: str, read_only: bool, flags: int = 0) -> None:
    change = struct.pack("4Q", ATTR_READ_ONLY * read_only, ATTR_READ_ONLY * (not read_only), 0, 0)
    size = ctypes.c_size_t(len(change))
    _check(_libc.syscall(MOUNT_SETATTR, AT_FDCWD, os.fsencode(target), flags, change, size), target)


def _check(result: int, target: str) -> None:
    if result:
        raise OSError(f"cannot mount {target}: {os.strerror(ctypes.get_errno())}")


def forward(door: socket.socket, address: tuple[str, int]) -> None:
    """Join each connection to `door` with a new one to `address`."""
    while True:
        outer = door.accept()[0]
        try:
            inner = socket.create_connection(address)
        except OSError:
            outer.close()
            continue
        inner.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for ends in ((outer, inner), (inner, outer)):
            threading.Thread(target=_pour, args=ends, daemon=True).start()


def _pour(source: socket.socket, sink: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while data := source.recv(2**16):
            sink.sendall(data)
    with contextlib.suppress(OSError):
        sink.shutdown(socket.SHUT_RDWR)


def serve(harness: socket.socket) -> None:
    """Answer each request with a socket: a new one of the given kind, or a door that leads to the given address."""
    while line := harness.recv(4096):
        request = json.loads(line)
        try:
            made = socket.socket(*request["kind"])
            if "forward" in request:
                made.bind(request["door"])
                made.listen()
                threading.Thread(target=forward, args=(made, tuple(request["forward"])), daemon=True).start()
            socket.send_fds(harness, [b"made"], [made.fileno()])
            if "forward" not in request:  # While this copy is open, the harness cannot end its connection.
                made.close()
        except OSError as error:
            harness.send(str(error).encode())


def main() -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # Orphans come to this process, and need not be waited for.
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Without a handler, no signal from inside can end it.
    harness = socket.socket(fileno=0)
    plan = json.loads(harness.recv(2**20))
    try:
        shield_files(plan["scratch"], plan["opened"], plan["layered"])
        if plan["ownNetwork"]:
            with socket.socket() as any_socket:
                fcntl.ioctl(any_socket, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    except OSError as error:
        sys.exit(str(error))
    os.chdir(plan["scratch"])
    harness.send(b"ready")
    serve(harness)
    os._exit(0)


if __name__ == "__main__":
    main()
