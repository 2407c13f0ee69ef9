"""MCP over streamable HTTP, on loopback. The URL's path holds the secret, since every client can be given a URL."""

import socket
from typing import Any

import uvicorn
from mcp.server.lowlevel import Server

from .addon import wire


async def serve_http(server: Server[Any], listener: socket.socket, secret: str) -> None:
    path = f"/{secret}/mcp"
    app = server.streamable_http_app(
        streamable_http_path=path,
        host=wire.HOST,  # A loopback host switches on the SDK's guard against DNS rebinding.
        json_response=True,
        json_cancel_on_disconnect=True,
        max_request_body_size=wire.MAX_MESSAGE_BYTES,
    )
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print(f"http://{wire.HOST}:{listener.getsockname()[1]}{path}", flush=True)
    config = uvicorn.Config(app, log_level="warning", access_log=False, timeout_graceful_shutdown=1)
    await uvicorn.Server(config).serve([listener])
