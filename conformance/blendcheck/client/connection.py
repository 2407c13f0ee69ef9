"""A blocking MCP client that never waits for ever.

It works on the messages themselves. The SDK's client would reject or tidy the malformed replies that the checks must
see, and importing it takes longer than starting Blender.
"""

import time
from collections.abc import Callable, Mapping
from queue import Empty, Queue
from typing import Any, NamedTuple

from blendcheck.client.listing import gather
from blendcheck.client.listing import is_definition as is_definition
from blendcheck.client.revisions import HELLO, SERVER_INFO, STATELESS, Revision
from blendcheck.client.transports import OVERSIZED, Ended, Inbox, Junk, Rejected, Transport
from blendcheck.client.transports.stdio import Stdio
from blendcheck.model.errors import CannotRun, Lost, TimedOut
from blendcheck.model.jsontree import follow, walk
from blendcheck.model.text import clip, printable
from blendcheck.sandbox.child import Child
from blendcheck.sandbox.patience import time_left
from blendcheck.sandbox.sandbox import Sandbox

METHOD_NOT_FOUND = {"code": -32601, "message": "Method not found"}
MAX_WAITING = 64  # unread messages, after which the server has to wait
MAX_DEPTH = 100
START_SECONDS = 60


class _Declined(Lost):
    """The server answered a request with an error."""


class Strays(NamedTuple):
    """What came with a call besides its reply."""

    junk: list[str]  # stdout lines that are not JSON-RPC
    second_reply: bool


class Connection:
    """Talks to `url`, else to the pipes of `children["the server"]`. Any child's end ends the wait for a reply.

    `headers` is called once the server listens, by when it has written any file that they come from.
    """

    def __init__(
        self,
        sandbox: Sandbox,
        children: Mapping[str, Child],
        url: str | None,
        headers: Callable[[], Mapping[str, str]],
        timeout: float,
    ) -> None:
        self._junk: list[str] = []
        self._children = children
        self._start_seconds = timeout if timeout < 10 else max(timeout, START_SECONDS)
        self._inbox: Inbox = Queue(MAX_WAITING)
        self._ended: Ended | None = None
        self._last_id = 0
        self._revision = Revision()
        self._schemas: dict[str, Any] = {}
        self._transport = self._open(sandbox, url, headers)
        try:
            info = self._greet()
        except Lost as error:
            self.close()
            raise CannotRun(f"the server did not start: {error}") from None
        self.about = {key: str(follow(info, key) or "") for key in ("name", "version")}

    def list_tools(self) -> list[dict[str, Any]]:
        try:
            tools = gather(lambda params: self._result("tools/list", params), self._start_seconds)
        except Lost as error:
            raise CannotRun(f"the server did not list its tools: {error}") from None
        self._schemas = {tool["name"]: tool["inputSchema"] for tool in tools}
        return tools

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
                self._ended = item  # for the next call to meet
            elif not isinstance(item, Rejected):
                second_reply |= self._take(item) is not None
        junk, self._junk = self._junk, []
        return Strays(junk, second_reply)

    def close(self) -> None:
        self._transport.close()

    def _open(self, sandbox: Sandbox, url: str | None, headers: Callable[[], Mapping[str, str]]) -> Transport:
        if not url:
            return Stdio(self._children["the server"].process, self._inbox)
        from blendcheck.client.transports import http

        host, port = http.address_of(url, sandbox)
        deadline = time.monotonic() + (self._start_seconds if self._children else 0)
        while problem := http.why_unreachable(host, port, sandbox):
            if (ending := self._ending(wait=0)) or time.monotonic() > deadline:
                raise CannotRun(f"the server did not start: {ending or problem}")
            time.sleep(0.02)
        return http.Http(url, headers(), self._inbox, sandbox.door_to(host, port))

    def _greet(self) -> Any:
        """Agree on a revision, and return what the server says of itself.

        The handshake comes first, because some older servers end at any other first message.
        """
        try:
            result = self._result("initialize", HELLO)
        except _Declined as refusal:
            self._revision = Revision(STATELESS)
            try:
                result = self._result("server/discover", {})
            except Lost:
                raise refusal from None
            return (follow(result, "_meta") or {}).get(SERVER_INFO) or result.get("serverInfo")
        self._revision = Revision(str(result.get("protocolVersion") or HELLO["protocolVersion"]))
        self._send(method="notifications/initialized")
        return result.get("serverInfo")

    def _result(self, method: str, params: dict[str, Any]) -> dict[str, Any]:
        response = self._request(method, params, self._start_seconds)
        if not isinstance(response.get("result"), dict):
            raise _Declined(printable(f"it answered {method} with {response.get('error') or response!r:.300}"))
        return dict(response["result"])

    def _request(self, method: str, params: dict[str, Any], timeout: float) -> dict[str, Any]:
        self._last_id += 1
        for child in self._children.values():
            child.begin_request()
        self._send(id=self._last_id, method=method, params=self._revision.stamp(params))
        for _ in time_left(timeout):
            try:
                item = self._ended or self._inbox.get(timeout=0.05)
            except Empty:
                if ending := self._ending(wait=0):
                    raise Lost(ending) from None
                continue
            if isinstance(item, Ended):
                raise Lost(
                    (item != OVERSIZED and self._ending(wait=0.5)) or printable(clip(f"the server {item.reason}", 300))
                )
            if isinstance(item, Rejected):
                if item.request == self._last_id:
                    return self._vetted(_as_error(item))
            elif response := self._take(item):
                return self._vetted(response)
        raise TimedOut(f"no reply in {timeout:g} s")

    def _take(self, item: dict[str, Any] | Junk) -> dict[str, Any] | None:
        """Return the item if it answers the last request. Otherwise deal with it."""
        if isinstance(item, Junk):
            self._junk[100:] = []
            self._junk.append(item.line)
        elif "method" in item and "id" in item:  # The harness offers no sampling, roots or elicitation.
            self._send(id=item["id"], **({"result": {}} if item["method"] == "ping" else {"error": METHOD_NOT_FOUND}))
        elif item.get("id") == self._last_id and item.keys() & {"result", "error"}:
            return item
        return None

    def _vetted(self, response: dict[str, Any]) -> dict[str, Any]:
        if any(len(path) > MAX_DEPTH for path, _ in walk(response)):
            raise Lost(f"the server sent a message that is nested more than {MAX_DEPTH} deep")
        # A front reports a dead Blender as an ordinary error.
        if "error" in response and (ending := self._ending(wait=0)):
            raise Lost(ending)
        return response

    def _send(self, **message: Any) -> None:
        self._transport.send({"jsonrpc": "2.0", **message}, self._revision.headers(message, self._schemas))

    def _ending(self, wait: float) -> str | None:
        """Which child has ended, and how."""
        endings = (f"{name} {ending}" for name, child in self._children.items() if (ending := child.obituary(wait)))
        return next(endings, None)


def _as_error(rejection: Rejected) -> dict[str, Any]:
    """A failed HTTP request is that call's error, unless it shows that no later call can succeed."""
    reason = printable(clip(f"the server {rejection.reason}", 300))
    if rejection.status in (401, 403):
        raise Lost(f"{reason}; a secret goes in [server] `headers`")
    return {"error": {"code": rejection.status, "message": reason}}
