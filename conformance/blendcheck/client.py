"""A blocking MCP client that never waits for ever."""

import logging
import socket
import time
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import CancelledError, Future, wait
from contextlib import ExitStack
from typing import Any
from urllib.parse import urlsplit

import anyio
from anyio.from_thread import start_blocking_portal
from mcp import Client
from mcp.shared.exceptions import ConnectionClosedError, MCPError
from pydantic import ValidationError

from blendcheck import transports
from blendcheck.errors import CannotRun, Lost
from blendcheck.sandbox import Child
from blendcheck.text import clip, printable

MAX_TOOLS = 20_000
START_SECONDS = 60

logging.getLogger("mcp").setLevel(logging.CRITICAL)  # What it would log becomes findings and messages.


class Connection:
    """Talks to `url`, else to the pipes of `children["the server"]`. Any child's end ends the wait for a reply."""

    def __init__(
        self, children: Mapping[str, Child], url: str | None, headers: Mapping[str, str], timeout: float
    ) -> None:
        self.junk: list[str] = []  # stdout lines that are not JSON-RPC
        self._children = children
        self._fatal: list[str] = []
        self._start_seconds = timeout if timeout < 10 else max(timeout, START_SECONDS)
        self._stack = ExitStack()
        self._portal = self._stack.enter_context(start_blocking_portal())
        self._stack.callback(self._portal.call, self._portal.stop, True)
        try:
            self._client: Client = self._open(url, headers)
        except (Lost, MCPError) as error:
            self.close()
            raise CannotRun(f"the server did not start: {error}") from None
        info = self._client.server_info
        self.about = {"name": info.name if info else "", "version": info.version if info else ""}

    def list_tools(self) -> list[dict[str, Any]]:
        tools: dict[str, dict[str, Any]] = {}
        cursors: list[str | None] = [None]
        while len(tools) <= MAX_TOOLS and len(cursors) <= MAX_TOOLS:
            try:
                page = self._run(lambda: self._client.list_tools(cursor=cursors[-1]), self._start_seconds)
            except (Lost, MCPError, ValidationError) as error:
                raise CannotRun(f"the server did not list its tools: {_brief(error)}") from None
            tools |= {tool.name: _wire(tool) for tool in page.tools}
            if not page.next_cursor or page.next_cursor in cursors:
                return list(tools.values())
            cursors.append(page.next_cursor)
        raise CannotRun(f"the server lists more than the limit of {MAX_TOOLS:,} tools")

    def call(self, tool: str, arguments: dict[str, Any], timeout: float) -> dict[str, Any]:
        """The tool's result as it was on the wire. A JSON-RPC error comes back as `protocolError`."""
        try:
            return _wire(self._run(lambda: self._client.call_tool(tool, arguments), timeout))
        except MCPError as error:
            return {"isError": True, "protocolError": {"code": error.code, "message": error.message}}
        except ValidationError as error:
            raise Lost(f"the server's reply is not a tool result: {_brief(error)}") from None

    def close(self) -> None:
        self._stack.close()

    def _open(self, url: str | None, headers: Mapping[str, str]) -> Any:
        if url:
            self._await_listener(url)
            transport = transports.http(url, headers, self._fatal.append)
        else:
            process = self._children["the server"].process
            assert process.stdin and process.stdout
            transport = transports.pipes(process.stdin, process.stdout, self._note_junk, self._fatal.append)
        opened: Future[Client] = Future()

        async def hold() -> None:
            try:
                async with Client(transport, mode="legacy", validate_tool_results=False, cache=None) as client:
                    opened.set_result(client)
                    await anyio.sleep_forever()
            except Exception as error:
                self._fatal.append(f"broke the connection: {_brief(error)}")

        self._portal.start_task_soon(hold)
        return self._wait(opened, self._start_seconds)

    def _note_junk(self, line: str) -> None:
        if line and len(self.junk) < 100:
            self.junk.append(clip(line))

    def _await_listener(self, url: str) -> None:
        address = urlsplit(url)
        deadline = time.monotonic() + (self._start_seconds if self._children else 0)
        while True:
            try:
                port = address.port or (443 if address.scheme == "https" else 80)
                return socket.create_connection((address.hostname, port), timeout=5).close()
            except (OSError, ValueError) as error:
                self._notice_endings(wait=0)
                if time.monotonic() > deadline:
                    raise Lost(f"nothing listens at {address.scheme}://{address.netloc}: {error}") from None
                time.sleep(0.02)

    def _run(self, request: Callable[[], Awaitable[Any]], timeout: float) -> Any:
        return self._wait(self._portal.start_task_soon(request), timeout)

    def _wait(self, future: "Future[Any]", timeout: float) -> Any:
        deadline = time.monotonic() + timeout
        while not wait([future], min(0.05, timeout)).done:
            self._notice_endings(wait=0)
            if time.monotonic() > deadline:
                raise Lost(f"no reply in {timeout:g} s")
        try:
            return future.result()
        except (ConnectionClosedError, CancelledError, anyio.ClosedResourceError, anyio.BrokenResourceError) as error:
            self._notice_endings(wait=0.5)
            raise Lost(f"the server closed the connection: {_brief(error)}") from None

    def _notice_endings(self, wait: float) -> None:
        if transports.OVERSIZED in self._fatal:
            raise Lost(f"the server {transports.OVERSIZED}")
        for name, child in self._children.items():
            if ending := child.obituary(wait or (0.5 if self._fatal else 0)):
                raise Lost(f"{name} {ending}")
        if self._fatal:
            raise Lost(f"the server {self._fatal[0]}")


def _wire(model: Any) -> dict[str, Any]:
    return dict(model.model_dump(mode="json", by_alias=True, exclude_unset=True))


def _brief(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return str(error) if isinstance(error, Lost) else printable(clip(" ".join(str(error).split()) or repr(error), 300))
