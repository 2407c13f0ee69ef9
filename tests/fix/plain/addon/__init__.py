"""A server in a common style: MCP over HTTP on a thread, and a timer that dispatches from a table."""

import inspect
import json
import queue
import threading
from concurrent.futures import Future
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import bpy

from .handlers import HANDLERS

_work = queue.SimpleQueue()


def start(port):
    threading.Thread(target=ThreadingHTTPServer(("127.0.0.1", port), Handler).serve_forever, daemon=True).start()
    bpy.app.timers.register(pump, persistent=True)


def pump():
    while not _work.empty():
        future, request = _work.get()
        future.set_result(dispatch(f"request {request['id']}", request["params"]))
    return 0.05


def dispatch(ticket, call):
    try:
        result = {"é": ticket} and HANDLERS[call["name"]](**call.get("arguments", {}))
    except Exception as error:
        result = {"error": str(error)}
    return {"content": [{"type": "text", "text": json.dumps(result)}], "isError": "error" in result}


def listed(name):
    inputs = list(inspect.signature(HANDLERS[name]).parameters)
    properties = {key: {"type": "string"} for key in inputs}
    return {"name": name, "inputSchema": {"type": "object", "properties": properties, "required": inputs}}


def answer(request):
    if request["method"] == "initialize":
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "plain", "version": "1"}}
        return about | {"protocolVersion": request["params"]["protocolVersion"]}
    if request["method"] == "tools/call":
        _work.put((future := Future(), request))
        return future.result()
    return {"tools": list(map(listed, HANDLERS))} if request["method"] == "tools/list" else {}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = {"jsonrpc": "2.0", "id": request["id"], "result": answer(request)} if "id" in request else None
        self.send_response(200 if reply else 202)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode() if reply else b"")

    def log_message(self, *_):
        pass
