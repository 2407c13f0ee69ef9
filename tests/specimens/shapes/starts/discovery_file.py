"""The system picks its port, which it writes to a file for the server."""

from pathlib import Path

from . import bridge


def register():
    (Path.home() / "bridge-address").write_text(str(bridge.open_at(0)))
