"""The MCP front for lamps.py."""

import json
import os
import socket

import anyio
from mcp.server import Server
from mcp.server.stdio import stdio_server
from mcp_types import CallToolResult, ListToolsResult, TextContent, Tool

NAME = {"type": "string"}
VECTOR = {"type": "array", "items": {"type": "number"}, "minItems": 3, "maxItems": 3}
TOOLS = {
    "light_create": ("Add a spot light at the origin.", {"name": NAME}),
    "object_move": ("Set an object's location.", {"objectName": NAME, "location": VECTOR}),
    "object_aim": ("Make an object track another.", {"objectName": NAME, "targetName": NAME}),
    "spotlight_add": ("Add a placed and aimed spot light.", {"name": NAME, "location": VECTOR, "targetName": NAME}),
}


async def list_tools(context, params):
    return ListToolsResult(
        tools=[
            Tool(
                name=name,
                description=text,
                input_schema={"type": "object", "properties": inputs, "required": [*inputs]},
            )
            for name, (text, inputs) in TOOLS.items()
        ]
    )


async def call_tool(context, params):
    with socket.create_connection(("127.0.0.1", int(os.environ["LAMPS_PORT"]))) as bridge:
        bridge.sendall(json.dumps([params.name, params.arguments or {}]).encode() + b"\n")
        text = bridge.makefile().read()
    return CallToolResult(content=[TextContent(text=text)], is_error=not json.loads(text)["ok"])


async def main():
    server = Server("lamps", on_list_tools=list_tools, on_call_tool=call_tool)
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


if __name__ == "__main__":
    anyio.run(main)
