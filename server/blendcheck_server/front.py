"""The MCP server: lists the declared tools, and passes calls to Blender one at a time."""

import asyncio
import json
from typing import Any

import mcp_types as types
from mcp import MCPError
from mcp.server.lowlevel import Server

from . import __version__
from .addon.contract import ToolError
from .addon.dispatch import find_tool
from .addon.registry import TOOLS
from .addon.schema import check_depth
from .link import Blender

INSTRUCTIONS = """\
Builds and edits Blender scenes. Every tool answers {ok, data, refs, nextSteps, warnings, errorCode, message}. \
Pass each name in refs to the next call under the same key. A call that changes the scene is one undo step, and a \
call that fails changes nothing. Group related calls with batch. Lengths are metres, angles radians, and Z is up."""


def build_server(blender: Blender) -> Server[Any]:
    definitions = {name: tool.definition() for name, tool in TOOLS.items()}
    listing = types.ListToolsResult(tools=[types.Tool.model_validate(entry) for entry in definitions.values()])
    turn = asyncio.Lock()

    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        return listing

    async def call_tool(context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            find_tool(params.name)
        except ToolError as error:
            # MCP makes an unknown tool a protocol error. Every other failure is a result that the model can read.
            raise MCPError(types.INVALID_PARAMS, str(error)) from None
        try:
            check_depth(params.arguments)
            async with turn:
                reply = await blender.call(params.name, params.arguments or {})
        except ToolError as error:
            reply = error.envelope()
        text = types.TextContent(type="text", text=json.dumps(reply, ensure_ascii=False, separators=(",", ":")))
        return types.CallToolResult(content=[text], structured_content=reply, is_error=not reply["ok"])

    return Server(
        "blendcheck-server",
        version=__version__,
        instructions=INSTRUCTIONS,
        get_tool_input_schema=lambda name: TOOLS[name].input_schema if name in TOOLS else None,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
