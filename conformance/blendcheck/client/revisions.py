"""What a message must carry under each revision of MCP."""

from collections.abc import Mapping
from typing import Any, NamedTuple

CLIENT = {"name": "blendcheck", "version": "1"}
HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": CLIENT}
STATELESS = "2026-07-28"  # It has no handshake: each request says what `initialize` did.
SERVER_INFO = "io.modelcontextprotocol/serverInfo"
STATELESS_META = {
    "io.modelcontextprotocol/protocolVersion": STATELESS,
    "io.modelcontextprotocol/clientInfo": CLIENT,
    "io.modelcontextprotocol/clientCapabilities": {},
}


class Revision(NamedTuple):
    name: str | None = None  # None until it is agreed

    def stamp(self, params: dict[str, Any]) -> dict[str, Any]:
        return {**params, "_meta": STATELESS_META} if self.name == STATELESS else params

    def headers(self, message: dict[str, Any], schemas: Mapping[str, Any]) -> dict[str, str]:
        """The HTTP headers for a message. `schemas` has the input schema of each tool."""
        headers = {"mcp-protocol-version": self.name} if self.name else {}
        if self.name == STATELESS and "method" in message:
            headers["mcp-method"] = message["method"]
            if message["method"] == "tools/call":
                from mcp.shared import inbound  # The SDK is slow to import.

                name, arguments = message["params"]["name"], message["params"]["arguments"]
                headers["mcp-name"] = inbound.encode_header_value(name)
                headers |= inbound.mcp_param_headers(inbound.x_mcp_header_map(schemas.get(name)), arguments)
        return headers
