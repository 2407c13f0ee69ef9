"""The two ways to reach a server, as transports for the MCP SDK's client."""

import threading
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from typing import IO, Any

import anyio
import anyio.from_thread
import anyio.lowlevel
import httpx2
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.message import SessionMessage
from mcp_types import jsonrpc_message_adapter

MAX_REPLY_BYTES = 16 * 2**20
OVERSIZED = f"sent a message of more than {MAX_REPLY_BYTES // 2**20} MiB"


@asynccontextmanager
async def pipes(
    stdin: IO[bytes], stdout: IO[bytes], on_junk: Callable[[str], None], on_fatal: Callable[[str], None]
) -> AsyncIterator[Any]:
    """Stdio to a process that is already running.

    The SDK's own stdio transport starts the process itself, outside the sandbox, and reads lines of any length.
    """
    deliver, incoming = anyio.create_memory_object_stream[SessionMessage | Exception](100)
    outgoing, to_send = anyio.create_memory_object_stream[SessionMessage](100)
    loop = anyio.lowlevel.current_token()

    def read() -> None:
        with suppress(Exception), stdout:  # The session has ended.
            while line := stdout.readline(MAX_REPLY_BYTES + 1):
                if len(line) > MAX_REPLY_BYTES:
                    on_fatal(OVERSIZED)
                    break
                try:
                    message = SessionMessage(jsonrpc_message_adapter.validate_json(line, by_name=False))
                except ValueError:
                    on_junk(line.decode(errors="replace").strip())
                else:
                    anyio.from_thread.run(deliver.send, message, token=loop)
            anyio.from_thread.run_sync(deliver.close, token=loop)

    async def write() -> None:
        with suppress(OSError), stdin:
            async for item in to_send:
                stdin.write(item.message.model_dump_json(by_alias=True, exclude_unset=True).encode() + b"\n")
                stdin.flush()

    threading.Thread(target=read, daemon=True).start()
    with deliver, incoming, outgoing, to_send:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(write)
            yield incoming, outgoing
            tasks.cancel_scope.cancel()


@asynccontextmanager
async def http(url: str, headers: Mapping[str, str], on_fatal: Callable[[str], None]) -> AsyncIterator[Any]:
    async def refuse_oversized(response: httpx2.Response) -> None:
        if int(response.headers.get("content-length", 0)) > MAX_REPLY_BYTES:
            on_fatal(OVERSIZED)
            raise httpx2.ReadError(OVERSIZED)

    local = httpx2.URL(url).host in ("127.0.0.1", "localhost", "::1")
    async with (
        httpx2.AsyncClient(
            headers=dict(headers), timeout=None, trust_env=not local, event_hooks={"response": [refuse_oversized]}
        ) as client,
        streamable_http_client(url, http_client=client, max_sse_event_size=MAX_REPLY_BYTES) as streams,
    ):
        yield streams
