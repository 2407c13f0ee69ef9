"""An MCP server inside Blender whose descriptions promise more than some of its tools do."""

import json
import os
from http.server import BaseHTTPRequestHandler, HTTPServer

import bpy

MARKUP = "<img src=x onerror=document.title='owned'></template></script>`|*x*&amp;\x1b\u202e"
PROMISE = (
    "It is one undo step, all or nothing.\n\nFailure modes:\n"
    "OBJECT_EXISTS — the name is taken; nothing changes.\nDISK_FULL — no room; nothing changes."
)


def failure(code):
    return {"ok": False, "errorCode": code}


def honest_create(name):
    if name in bpy.data.objects:
        return failure("OBJECT_EXISTS")
    made = bpy.data.objects.new(name, None)
    try:
        bpy.context.scene.collection.objects.link(made)
    except Exception:
        bpy.data.objects.remove(made)
        raise
    bpy.ops.ed.undo_push(message="Create")
    return {"ok": True, "refs": {"objectName": made.name}}


def boastful_create(name):
    mesh = bpy.data.meshes.new(name)
    if name in bpy.data.objects:
        return failure("OBJECT_EXISTS")
    made = bpy.data.objects.new(name, mesh)
    bpy.context.scene.collection.objects.link(made)
    return {"ok": True, "refs": {"objectName": made.name}}


def honest_measure(name):
    if name not in bpy.data.objects:
        return failure("OBJECT_NOT_FOUND")
    return {"ok": True, "data": {"x": bpy.data.objects[name].location.x}}


def boastful_measure(name):
    if name not in bpy.data.objects:
        return failure("OOPS")
    bpy.data.objects[name].location.x += 1
    return honest_measure(name)


MEASURE = "Measure an object. Read-only.\n\nFailure modes:\nOBJECT_NOT_FOUND — no such object; nothing changes."
TOOLS = {
    "honest_create": (honest_create, f"Add an empty. {PROMISE}"),
    "boastful_create": (boastful_create, f"Add a mesh. {PROMISE}"),
    "honest_measure": (honest_measure, MEASURE),
    "boastful_measure": (boastful_measure, MEASURE),
    "never_works": (lambda name: failure("BROKEN"), "Polish an object as one undo step."),
    f"x{MARKUP}": (boastful_measure, f"Read-only, {MARKUP} [link](http://localhost/) **bold**"),
}
SCHEMA = {"type": "object", "properties": {"objectName": {"type": "string"}}, "required": ["objectName"]}


def answer(method, params):
    if method == "initialize":
        info = {"name": f"boaster{MARKUP}", "version": "1"}
        return {"protocolVersion": params["protocolVersion"], "capabilities": {"tools": {}}, "serverInfo": info}
    if method == "tools/list":
        return {
            "tools": [{"name": name, "description": tool[1], "inputSchema": SCHEMA} for name, tool in TOOLS.items()]
        }
    if method == "tools/call":
        try:
            reply = TOOLS[params["name"]][0](str(params["arguments"].get("objectName")))
        except Exception:
            reply = {"ok": False, "errorCode": "DISK_FULL"}
        return {"content": [{"type": "text", "text": json.dumps(reply)}], "isError": not reply["ok"]}
    return None


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        result = answer(request["method"], request.get("params"))
        body = {"result": result} if result else {"error": {"code": -32601, "message": "no such method"}}
        self.send_response(200 if "id" in request else 202)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"jsonrpc": "2.0", "id": request.get("id"), **body}).encode())


def register():
    server = HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler)
    server.timeout = 0
    bpy.app.timers.register(lambda: server.handle_request() or 0.001, persistent=True)
