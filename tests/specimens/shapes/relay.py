"""The inside of each server in `fronts/`: it answers MCP messages by calling the add-on."""

import json
import os
import socket
from pathlib import Path

NAMED = {"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]}
TOOLS = [{"name": "list_objects", "inputSchema": {"type": "object"}}, {"name": "add_empty", "inputSchema": NAMED}]


def over_socket(name, arguments):
    announced = Path.home() / "bridge-address"
    port = announced.read_text() if announced.exists() else os.environ.get("SHAPE_PORT", 9871)
    with socket.create_connection(("127.0.0.1", int(port))) as bridge:
        bridge.sendall(json.dumps([name, arguments]).encode() + b"\n")
        return json.loads(bridge.makefile().readline())


def answer(line, call=over_socket, tools=TOOLS):
    """The reply to a message, or nothing for a notification."""
    message = json.loads(line)
    if "id" not in message:
        return ""
    result = {"protocolVersion": "2025-06-18", "capabilities": {}, "serverInfo": {"name": "shape", "version": "1"}}
    if message["method"] == "tools/list":
        result = {"tools": tools}
    elif message["method"] == "tools/call" and all(tool["name"] != message["params"]["name"] for tool in tools):
        result = {"content": [{"type": "text", "text": "no such tool"}], "isError": True}
    elif message["method"] == "tools/call":
        try:
            text = json.dumps(call(message["params"]["name"], message["params"]["arguments"]))
            result = {"content": [{"type": "text", "text": text}]}
        except OSError as error:
            result = {"content": [{"type": "text", "text": str(error)}], "isError": True}
    return json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result})
