"""POST /mcp speaks MCP, and POST /call takes {tool, arguments} from a front that speaks it."""

import json
import os
import queue
import threading
from concurrent.futures import Future
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import bpy

from .kit import TOOLS, run

PAGE = 10
_work = queue.SimpleQueue()


def start(port):
    server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    bpy.app.timers.register(pump, persistent=True)


def pump():
    bpy.context.window_manager.tag = False  # Idle work, which is no tool's fault point.
    while not _work.empty():
        future, name, arguments = _work.get()
        future.set_result(run(name, arguments))
    return 0.05


def call(name, arguments):
    if TOOLS[name].get("off_thread"):
        return run(name, arguments)
    future = Future()
    _work.put((future, name, arguments))
    return future.result()


def call_tool(name, arguments):
    if name == "catalog":
        return {
            "content": [{"type": "text", "text": json.dumps({"tools": [tool["listed"] for tool in TOOLS.values()]})}]
        }
    if name == "invoke":
        name, arguments = arguments["name"], arguments["arguments"]
    if name not in TOOLS:
        return {"content": [{"type": "text", "text": f"no tool {name}"}], "isError": True}
    envelope = call(name, arguments)
    result = {"content": [{"type": "text", "text": json.dumps(envelope)}], "isError": not envelope["ok"]}
    return TOOLS[name].get("tamper", lambda result, envelope: result)(result, envelope)


def answer(method, params):
    if method == "initialize":
        about = {"name": "zoo", "version": "1"}
        return {"protocolVersion": params["protocolVersion"], "capabilities": {"tools": {}}, "serverInfo": about}
    if method == "tools/list":
        listed = [tool["listed"] for tool in TOOLS.values()]
        if os.environ.get("ZOO_GATEWAY"):
            listed = [{"name": name, "inputSchema": {"type": "object"}} for name in ("invoke", "catalog")]
        first = int(params.get("cursor") or 0)
        return {"tools": listed[first : first + PAGE]} | (
            {"nextCursor": str(first + PAGE)} if listed[first + PAGE :] else {}
        )
    return call_tool(params["name"], params.get("arguments", {})) if method == "tools/call" else {}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/call":
            reply = call(request["tool"], request["arguments"])
        elif "id" in request:
            reply = {
                "jsonrpc": "2.0",
                "id": request["id"],
                "result": answer(request["method"], request.get("params") or {}),
            }
        else:
            reply = None
        body = json.dumps(reply).encode() if reply else b""
        self.send_response(200 if reply else 202)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
