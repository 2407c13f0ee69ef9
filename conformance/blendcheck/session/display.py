"""Gives Blender's window a virtual display of its own, which ends with the sandbox."""

import secrets
import struct
import sys

from blendcheck.model.errors import CannotRun
from blendcheck.sandbox.sandbox import Sandbox, find_program

SCREEN = "640x480x24"  # Blender's smallest window. Without a GPU, each pixel costs time.
ANY_HOST = 0xFFFF


def open_display(sandbox: Sandbox) -> dict[str, str]:
    """The variables that lead a child to the display. Windows and macOS have only their desktop."""
    if sys.platform in ("win32", "darwin"):
        return {}
    if not find_program("Xvfb"):
        raise CannotRun("--window needs Xvfb, which is not on PATH. On Debian or Ubuntu run: apt-get install xvfb")
    number = sandbox.claim_port()  # No other run has this number, and no desktop has one so high.
    authority = sandbox.root / "Xauthority"
    fields = (b"", str(number).encode(), b"MIT-MAGIC-COOKIE-1", secrets.token_bytes(16))
    authority.write_bytes(struct.pack(">H", ANY_HOST) + b"".join(struct.pack(">H", len(it)) + it for it in fields))
    # It listens on an abstract socket alone and takes no lock file, so it leaves nothing behind when it is killed.
    command = ["Xvfb", f":{number}", "-displayfd", "1", "-nolisten", "tcp", "-nolisten", "unix", "-noreset"]
    server = sandbox.spawn("Xvfb", [*command, "-auth", str(authority), "-screen", "0", SCREEN], {}, piped=True)
    assert server.process.stdin and server.process.stdout
    with server.process.stdin, server.process.stdout as ready:
        if not ready.readline():
            raise CannotRun(f"the virtual display did not start: Xvfb {server.obituary() or 'gave no display'}")
    return {"DISPLAY": f":{number}", "XAUTHORITY": str(authority)}
