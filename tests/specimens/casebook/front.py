"""MCP front. Publishes one tool for each file in casebook/tools; delete a file to drop its tool."""

import ast
import json
import os
import socket
from pathlib import Path

import anyio
import jsonschema
from mcp.server import Server
from mcp.server.stdio import stdio_server
from mcp_types import CallToolResult, ListToolsResult, TextContent, Tool, ToolAnnotations

CONSOLE = os.dup(1)  # where an embedded Blender's C code would print
SHAPES = {
    "str": {"type": "string"},
    "int": {"type": "integer"},
    "count": {"type": "integer", "minimum": 1},
    "size": {"type": "number", "exclusiveMinimum": 0},
    "vec": {"type": "array", "items": {"type": "number"}, "minItems": 3, "maxItems": 3},
    "rgba": {"type": "array", "items": {"type": "number", "minimum": 0, "maximum": 1}, "minItems": 4, "maxItems": 4},
}


def read(path):
    tree = ast.parse(path.read_text(encoding="utf-8"))
    spec = next(ast.literal_eval(n.value) for n in tree.body if isinstance(n, ast.Assign) and n.targets[0].id == "SPEC")
    inputs = {
        key.rstrip("?"): SHAPES[shape] if isinstance(shape, str) else shape for key, shape in spec["inputs"].items()
    }
    required = [key for key in spec["inputs"] if not key.endswith("?")]
    schema = {"type": "object", "properties": inputs, "required": required, "additionalProperties": False}
    return spec | {"text": ast.get_docstring(tree), "schema": schema | spec.get("root", {})}


TOOLS = {path.stem: read(path) for path in sorted((Path(__file__).parent / "casebook/tools").glob("[a-z]*.py"))}


async def list_tools(context, params):
    return ListToolsResult(
        tools=[
            Tool(
                name=name,
                description=spec["text"],
                input_schema=spec["schema"],
                output_schema=spec.get("output"),
                annotations=ToolAnnotations(read_only_hint=True) if spec.get("reads") else None,
            )
            for name, spec in TOOLS.items()
        ]
    )


def forward(name, arguments):
    spec = TOOLS.get(name)
    if spec is None:
        return {"ok": False, "errorCode": "UNKNOWN_TOOL", "message": name}
    try:
        for key, value in arguments.items():
            wants_list = spec["schema"]["properties"].get(key, {}).get("type") == "array"
            if wants_list and isinstance(value, str) and spec.get("decode_lists", True):
                arguments[key] = json.loads(value)
        jsonschema.validate(arguments, spec["schema"])
    except (ValueError, jsonschema.ValidationError) as error:
        return {"ok": False, "errorCode": "INVALID_PARAMS", "message": str(error).splitlines()[0]}
    try:
        with socket.create_connection(("127.0.0.1", int(os.environ["CASEBOOK_PORT"])), spec.get("patience")) as link:
            link.sendall(name.ljust(64).encode() + json.dumps(arguments, ensure_ascii=False).encode() + b"\n")
            reply = json.loads(link.makefile(encoding="utf-8").read())
    except (OSError, ValueError) as error:
        return {"ok": False, "errorCode": "FAILED", "message": f"No answer from Blender: {error}"}
    if spec.get("console"):
        os.write(CONSOLE, b"Info: scene statistics refreshed\n")
    return reply


async def call_tool(context, params):
    reply = forward(params.name, dict(params.arguments or {}))
    return CallToolResult(
        content=[TextContent(text=json.dumps(reply))], structured_content=reply, is_error=not reply["ok"]
    )


async def main():
    server = Server("casebook", on_list_tools=list_tools, on_call_tool=call_tool)
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


if __name__ == "__main__":
    anyio.run(main)
