"""The older HTTP transport, at /sse."""

import relay
from mcp.server import MCPServer

server = MCPServer("shape")


@server.tool()
def list_objects() -> dict:
    return relay.over_socket("list_objects", {})


@server.tool()
def add_empty(name: str) -> dict:
    return relay.over_socket("add_empty", {"name": name})


if __name__ == "__main__":
    server.run("sse")
