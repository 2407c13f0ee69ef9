"""A server on the MCP SDK, over the transport and port that its arguments name. `stateless` refuses the handshake."""

import sys
from typing import Annotated

import uvicorn
from mcp.server import MCPServer
from pydantic import Field
from starlette.responses import JSONResponse

transport, port = sys.argv[1:]
server = MCPServer("sdk")


@server.tool()
def echo(text: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Text"})]) -> str:
    return text


inner = server.sse_app(sse_path="/mcp") if transport == "sse" else server.streamable_http_app()


async def stateless(scope, receive, send):
    if scope["type"] == "http" and (b"mcp-protocol-version", b"2026-07-28") not in scope["headers"]:
        refusal = {"jsonrpc": "2.0", "id": None, "error": {"code": -32022, "message": "Unsupported version"}}
        return await JSONResponse(refusal, 400)(scope, receive, send)
    return await inner(scope, receive, send)


uvicorn.run(stateless if transport == "stateless" else inner, port=int(port))
