"""The inside of each add-on in `starts/`: two tools, and a socket that takes one line of JSON for each call."""

import json
import socketserver

import bpy

DEFAULT_PORT = 9871
running = []


def call(name, arguments):
    if name == "add_empty":
        bpy.context.scene.collection.objects.link(bpy.data.objects.new(arguments["name"], None))
        bpy.ops.ed.undo_push(message="Add empty")
    return {"status": "done", "result": {"objects": sorted(bpy.data.objects.keys())}}


def answer(line):
    return json.dumps(call(*json.loads(line))).encode() + b"\n"


class Handler(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(answer(self.rfile.readline()))


def open_at(port, handler=Handler):
    """Returns the port, which the system picks if it is 0."""
    socketserver.TCPServer.allow_reuse_address = True
    running.append(server := socketserver.TCPServer(("127.0.0.1", port), handler))
    server.timeout = 0
    if not bpy.app.timers.is_registered(poll):
        bpy.app.timers.register(poll, persistent=True)
    return server.server_address[1]


def poll():
    for server in running:
        server.handle_request()
    return 0.02


def close():
    while running:
        running.pop().server_close()
