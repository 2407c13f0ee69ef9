"""Streamable HTTP, through the MCP SDK's transport."""

import logging
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

import anyio
import httpx2
from anyio.from_thread import start_blocking_portal
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.message import SessionMessage
from mcp_types import jsonrpc_message_adapter

from blendcheck.client.transports import MAX_MESSAGE_BYTES, OVERSIZED, Ended, Inbox
from blendcheck.model.jsontree import follow

logging.getLogger("mcp").setLevel(logging.CRITICAL)  # What it would log becomes findings and messages.


class Http:
    def __init__(self, url: str, headers: Mapping[str, str], inbox: Inbox) -> None:
        self._inbox = inbox
        self._outbox, self._unsent = anyio.create_memory_object_stream[dict[str, Any]](100)
        self._stack = ExitStack()
        self._portal = self._stack.enter_context(start_blocking_portal())
        self._stack.callback(self._portal.call, self._portal.stop, True)
        self._portal.start_task_soon(self._run, url, dict(headers))

    def send(self, message: dict[str, Any]) -> None:
        self._portal.call(self._outbox.send, message)

    def close(self) -> None:
        with self._outbox, self._unsent:
            self._stack.close()

    async def _run(self, url: str, headers: dict[str, str]) -> None:
        local = httpx2.URL(url).host in ("127.0.0.1", "localhost", "::1")  # never through a proxy
        hooks = {"response": [self._vet]}
        try:
            async with (
                httpx2.AsyncClient(headers=headers, timeout=None, trust_env=not local, event_hooks=hooks) as client,
                streamable_http_client(url, http_client=client, max_sse_event_size=MAX_MESSAGE_BYTES) as (
                    incoming,
                    outgoing,
                ),
                anyio.create_task_group() as tasks,
            ):
                tasks.start_soon(self._receive, incoming, client)
                async for message in self._unsent:
                    await outgoing.send(SessionMessage(jsonrpc_message_adapter.validate_python(message)))
        except* Exception as errors:
            self._inbox.put(Ended(f"broke the connection: {errors.exceptions[0]!r}"))

    async def _receive(self, incoming: Any, client: httpx2.AsyncClient) -> None:
        async for item in incoming:
            if isinstance(item, Exception):
                self._inbox.put(Ended(f"broke the connection: {item!r}"))
                continue
            message = item.message.model_dump(mode="json", by_alias=True, exclude_unset=True)
            if version := follow(message, "result.protocolVersion"):
                client.headers["mcp-protocol-version"] = version
            self._inbox.put(message)

    async def _vet(self, response: httpx2.Response) -> None:
        if response.status_code in (401, 403) and response.request.method == "POST":
            self._inbox.put(Ended(f"refused with HTTP {response.status_code}; a secret goes in [server] `headers`"))
        if int(response.headers.get("content-length", 0)) > MAX_MESSAGE_BYTES:
            self._inbox.put(OVERSIZED)
            raise httpx2.ReadError(OVERSIZED.reason)
