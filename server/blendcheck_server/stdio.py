"""MCP over standard input and output, as a transport for the SDK: a stream of messages in, and a stream out.

The SDK's own `stdio_server` reads lines of any length, leaves malformed JSON unanswered, and cannot be cancelled while
it waits for a line. A server that can accept those should use it instead.
"""

import asyncio
import json
import math
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import anyio
import mcp_types as types
from anyio.abc import ObjectReceiveStream
from mcp.server.lowlevel import Server
from mcp.shared.message import SessionMessage
from pydantic import ValidationError

MAX_LINE_BYTES = 32 * 1024 * 1024


async def serve_stdio(server: Server[Any]) -> None:
    to_server, incoming = anyio.create_memory_object_stream[SessionMessage | Exception](math.inf)
    outgoing, from_server = anyio.create_memory_object_stream[SessionMessage]()

    def receive(line: bytes) -> None:
        if not line:
            to_server.close()
        elif line.strip() and (message := _parse(line)):
            to_server.send_nowait(SessionMessage(message))

    # The thread is a daemon, so that a signal can end the server while the client is silent.
    threading.Thread(target=_read_lines, args=(asyncio.get_running_loop(), receive), daemon=True).start()
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(_write_all, from_server)
        with outgoing:
            await server.run(incoming, outgoing, server.create_initialization_options())


def _read_lines(loop: asyncio.AbstractEventLoop, receive: Callable[[bytes], None]) -> None:
    """Pass each line to `receive` on the loop, and then an empty one. An overlong line is cut just past the limit."""
    # Python aborts at exit if a thread holds the lock of sys.stdin, so this opens a reader of its own.
    # RuntimeError means that the loop has closed.
    with open(sys.stdin.fileno(), "rb", closefd=False) as source, suppress(RuntimeError):
        while line := source.readline(MAX_LINE_BYTES + 1):
            loop.call_soon_threadsafe(receive, line)
            while line and not line.endswith(b"\n"):
                line = source.readline(MAX_LINE_BYTES)
        loop.call_soon_threadsafe(receive, b"")


def _parse(line: bytes) -> types.JSONRPCMessage | None:
    """Return the message on this line. If there is none, tell the client why."""
    if len(line) > MAX_LINE_BYTES:
        _refuse(types.INVALID_REQUEST, f"The message is longer than {MAX_LINE_BYTES} bytes.")
        return None
    try:
        decoded = json.loads(line.decode())
    except (ValueError, RecursionError) as error:
        _refuse(types.PARSE_ERROR, f"Parse error: {error}")
        return None

    request_id = None
    try:
        if isinstance(decoded, dict) and "id" in decoded and "method" in decoded:
            request_id = decoded["id"]
            # Checked as a request only, or one with a bad id would pass for a notification and get no answer.
            return types.JSONRPCRequest.model_validate(decoded)
        return types.jsonrpc_message_adapter.validate_python(decoded)
    except ValidationError:
        _refuse(types.INVALID_REQUEST, "Invalid request: a line must hold one JSON-RPC 2.0 message.", request_id)
        return None


def _refuse(code: int, reason: str, request_id: Any = None) -> None:
    if type(request_id) not in (int, str):
        request_id = None
    _write(types.JSONRPCError(jsonrpc="2.0", id=request_id, error=types.ErrorData(code=code, message=reason)))


async def _write_all(messages: ObjectReceiveStream[SessionMessage]) -> None:
    async with messages:
        async for sent in messages:
            _write(sent.message)


def _write(message: types.JSONRPCMessage) -> None:
    # Unlike model_dump_json, json.dumps can echo a lone surrogate that the client sent.
    line = json.dumps(message.model_dump(by_alias=True, exclude_unset=True), separators=(",", ":"))
    with suppress(OSError):  # The client has gone, so its input is about to end and stop the server.
        sys.stdout.buffer.write(line.encode() + b"\n")
        sys.stdout.buffer.flush()
