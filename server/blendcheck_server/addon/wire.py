"""What the front and the add-on agree on: one JSON object per line, on a loopback port, with a shared secret.

The front sends `{secret, id, tool, arguments, folder}`. The add-on answers `{id, started}`, then `{id, reply}`.
"""

import json
import os
import tempfile
from pathlib import Path

from .contract import Json

HOST = "127.0.0.1"
PORT_VARIABLE = "BLENDCHECK_SERVER_PORT"
DEFAULT_PORT = 9881
MAX_MESSAGE_BYTES = 4 * 1024 * 1024


def encode(message: Json) -> bytes:
    return json.dumps(message, separators=(",", ":")).encode() + b"\n"


def configured_port() -> int:
    return parse_port(os.environ.get(PORT_VARIABLE) or str(DEFAULT_PORT), lowest=1)


def parse_port(text: str, lowest: int = 0) -> int:
    if not (text.isdecimal() and lowest <= int(text) <= 65535):
        raise ValueError(f"a port is a number from {lowest} to 65535, not {text!r}")
    return int(text)


def user_folder() -> Path:
    return Path.home() / ".blendcheck-server"


def secret_path(port: int) -> Path:
    return user_folder() / f"{port}.secret"


def store_secret(port: int, secret: str) -> None:
    user_folder().mkdir(mode=0o700, exist_ok=True)
    descriptor, name = tempfile.mkstemp(dir=user_folder())  # Only this user can read the file.
    with os.fdopen(descriptor, "w") as file:
        file.write(secret)
    Path(name).replace(secret_path(port))
