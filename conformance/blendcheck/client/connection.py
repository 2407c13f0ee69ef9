"""A blocking MCP client that never waits for ever.

It works on the messages themselves. The SDK's client would reject or tidy the malformed replies that the checks must
see, and importing it takes longer than starting Blender.
"""

import socket
import time
from collections.abc import Mapping
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from blendcheck.client.transports import OVERSIZED, Ended, Inbox, Junk, Transport
from blendcheck.client.transports.stdio import Stdio
from blendcheck.model.errors import CannotRun, Lost
from blendcheck.model.jsontree import follow, walk
from blendcheck.model.text import clip, printable
from blendcheck.sandbox.sandbox import Child

HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "blendcheck", "version": "1"}}
METHOD_NOT_FOUND = {"code": -32601, "message": "Method not found"}
MAX_TOOLS = 20_000
MAX_DEPTH = 100
START_SECONDS = 60


class Strays(NamedTuple):
    """What came with a call besides its reply."""

    junk: list[str]  # stdout lines that are not JSON-RPC
    second_reply: bool


class Connection:
    """Talks to `url`, else to the pipes of `children["the server"]`. Any child's end ends the wait for a reply."""

    def __init__(
        self, children: Mapping[str, Child], url: str | None, headers: Mapping[str, str], timeout: float
    ) -> None:
        self._junk: list[str] = []
        self._children = children
        self._start_seconds = timeout if timeout < 10 else max(timeout, START_SECONDS)
        self._inbox: Inbox = SimpleQueue()
        self._last_id = 0
        self._transport = self._open(url, headers)
        try:
            info = self._result("initialize", HELLO).get("serverInfo")
        except Lost as error:
            self.close()
            raise CannotRun(f"the server did not start: {error}") from None
        self._send(method="notifications/initialized")
        self.about = {key: str(follow(info, key) or "") for key in ("name", "version")}

    def list_tools(self) -> list[dict[str, Any]]:
        tools: dict[str, dict[str, Any]] = {}
        cursors: list[Any] = [None]
        while len(tools) <= MAX_TOOLS and len(cursors) <= MAX_TOOLS:
            try:
                page = self._result("tools/list", {"cursor": cursors[-1]} if cursors[-1] else {})
            except Lost as error:
                raise CannotRun(f"the server did not list its tools: {error}") from None
            for tool in page["tools"] if isinstance(page.get("tools"), list) else [page]:
                if not is_definition(tool):
                    raise CannotRun(printable(f"tools/list has an entry that is not a tool definition: {tool!r:.200}"))
                tools[tool["name"]] = tool
            if not page.get("nextCursor") or page["nextCursor"] in cursors:
                return list(tools.values())
            cursors.append(page["nextCursor"])
        raise CannotRun(f"the server lists more than the limit of {MAX_TOOLS:,} tools")

    def call(self, tool: str, arguments: dict[str, Any], timeout: float) -> dict[str, Any]:
        """The tool's result as it was on the wire. A JSON-RPC error comes back as `protocolError`."""
        response = self._request("tools/call", {"name": tool, "arguments": arguments}, timeout)
        if "error" in response:
            return {"isError": True, "protocolError": response["error"]}
        result: dict[str, Any] = response["result"]
        if not isinstance(follow(result, "content"), list):
            raise Lost(printable(f"the server's reply is not a tool result: {result!r:.200}"))
        return result

    def strays(self) -> Strays:
        """Take those of the last call. It reads on past the reply, so that the next call is not blamed."""
        second_reply = False
        for _ in range(self._inbox.qsize()):
            item = self._inbox.get()
            if isinstance(item, Ended):
                self._inbox.put(item)  # for the next call to meet
            else:
                second_reply |= self._take(item) is not None
        junk, self._junk = self._junk, []
        return Strays(junk, second_reply)

    def close(self) -> None:
        self._transport.close()

    def _open(self, url: str | None, headers: Mapping[str, str]) -> Transport:
        if not url:
            return Stdio(self._children["the server"].process, self._inbox)
        from blendcheck.client.transports.http import Http

        deadline = time.monotonic() + (self._start_seconds if self._children else 0)
        while problem := _unreachable(url):
            if (ending := self._ending(wait=0)) or time.monotonic() > deadline:
                raise CannotRun(f"the server did not start: {ending or problem}")
            time.sleep(0.02)
        return Http(url, headers, self._inbox)

    def _result(self, method: str, params: dict[str, Any]) -> dict[str, Any]:
        response = self._request(method, params, self._start_seconds)
        if not isinstance(response.get("result"), dict):
            raise Lost(printable(f"it answered {method} with {response.get('error') or response!r:.300}"))
        return dict(response["result"])

    def _request(self, method: str, params: dict[str, Any], timeout: float) -> dict[str, Any]:
        self._last_id += 1
        deadline = time.monotonic() + timeout
        self._send(id=self._last_id, method=method, params=params)
        while time.monotonic() < deadline:
            try:
                item = self._inbox.get(timeout=0.05)
            except Empty:
                if ending := self._ending(wait=0):
                    raise Lost(ending) from None
                continue
            if isinstance(item, Ended):
                raise Lost(
                    (item != OVERSIZED and self._ending(wait=0.5)) or printable(clip(f"the server {item.reason}", 300))
                )
            if response := self._take(item):
                return self._vetted(response)
        raise Lost(f"no reply in {timeout:g} s")

    def _take(self, item: dict[str, Any] | Junk) -> dict[str, Any] | None:
        """Return the item if it answers the last request. Otherwise deal with it."""
        if isinstance(item, Junk):
            self._junk[100:] = []
            self._junk.append(clip(item.line))
        elif "method" in item and "id" in item:  # The harness offers no sampling, roots or elicitation.
            self._send(id=item["id"], **({"result": {}} if item["method"] == "ping" else {"error": METHOD_NOT_FOUND}))
        elif item.get("id") == self._last_id and item.keys() & {"result", "error"}:
            return item
        return None

    def _vetted(self, response: dict[str, Any]) -> dict[str, Any]:
        if any(len(path) > MAX_DEPTH for path, _ in walk(response)):
            raise Lost(f"the server sent a message that is nested more than {MAX_DEPTH} deep")
        # A front reports a dead Blender as an ordinary error, and the SDK does the same for a dead HTTP server.
        if "error" in response and (ending := self._ending(wait=0)):
            raise Lost(ending)
        return response

    def _send(self, **message: Any) -> None:
        self._transport.send({"jsonrpc": "2.0", **message})

    def _ending(self, wait: float) -> str | None:
        """Which child has ended, and how."""
        endings = (f"{name} {ending}" for name, child in self._children.items() if (ending := child.obituary(wait)))
        return next(endings, None)


def is_definition(item: Any) -> bool:
    """Whether it has the shape of a tools/list entry, as far as the harness relies on it."""
    if not (isinstance(follow(item, "name"), str) and isinstance(follow(item, "inputSchema"), dict)):
        return False
    shapes = {
        "description": str,
        "annotations": dict,
        "outputSchema": dict,
        "inputSchema.properties": dict,
        "inputSchema.required": list,
    }
    return all(isinstance(follow(item, path), shape | None) for path, shape in shapes.items())


def _unreachable(url: str) -> str | None:
    address = urlsplit(url)
    try:
        port = address.port or (443 if address.scheme == "https" else 80)
        socket.create_connection((address.hostname, port), timeout=5).close()
    except (OSError, ValueError) as error:
        return f"nothing listens at {address.netloc.rpartition('@')[2]}: {error}"
    return None
