"""It serves MCP itself, to a client that has the token which it writes to a file."""

import json
import os
import secrets
from http.server import BaseHTTPRequestHandler
from pathlib import Path

from . import bridge, relay

TOKEN = secrets.token_hex()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        line = self.rfile.read(int(self.headers["Content-Length"]))
        is_allowed = self.headers["Authorization"] == f"Bearer {TOKEN}"
        self.send_response(200 if is_allowed else 401)
        self.end_headers()
        self.wfile.write(relay.answer(line, bridge.call).encode() if is_allowed else b"")


def register():
    (Path.home() / "shape.json").write_text(json.dumps({"auth": {"token": TOKEN}}))
    bridge.open_at(int(os.environ["SHAPE_PORT"]), Handler)
