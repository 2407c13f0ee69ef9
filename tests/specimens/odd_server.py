"""An MCP server with no Blender, and one oddity, named by its first argument. With a port it speaks HTTP."""

import json
import os
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

ODDITY, *PORT = sys.argv[1:]


def listed(name, description=""):
    return {"name": name, "description": description, "inputSchema": {"type": "object"}}


def page(cursor):
    if ODDITY == "endless":
        return {"tools": [listed(f"tool{cursor}", "x" * 2**20)], "nextCursor": str(int(cursor or 0) + 1)}
    if ODDITY == "repeated-cursor":
        return {"tools": [listed(f"tool{cursor}")], "nextCursor": "same"}
    if ODDITY == "duplicate":
        return {"tools": [listed("twin"), listed("twin")]}
    if ODDITY == "empty-cursor" and cursor is None:
        return {"tools": [listed("first")], "nextCursor": ""}
    return {"tools": [listed("last", str(Path.cwd()))]}


def answer(request):
    reply = {"jsonrpc": "2.0", "id": request["id"]}
    params = request["params"]
    if ODDITY == "stateless" and "io.modelcontextprotocol/protocolVersion" not in params.get("_meta", {}):
        return reply | {"error": {"code": -32022, "message": "no handshake", "data": {"supported": ["2026-07-28"]}}}
    if request["method"] == "tools/call":
        return reply | {"result": {"content": [{"type": "text"}], "isError": "no"}, "stray": 1}
    return reply | {"result": page(params.get("cursor")) if request["method"] == "tools/list" else {}}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, body = (200, json.dumps(answer(request))) if "id" in request else (202, "")
        if ODDITY == "broken":
            status, body = 502, "the pipes are frozen"
        if ODDITY == "token" and self.headers["Authorization"] != "Bearer sesame":
            status, body = 401, ""
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body.encode())


if ODDITY == "token":
    Path(os.environ["TOKEN_FILE"]).write_text('{"auth": {"token": "sesame"}}')
if PORT:
    HTTPServer(("127.0.0.1", int(PORT[0])), Handler).serve_forever()
for request in map(json.loads, sys.stdin):
    if "id" in request:
        print(json.dumps(answer(request)), flush=True)
