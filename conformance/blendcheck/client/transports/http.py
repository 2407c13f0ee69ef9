"""Streamable HTTP, and the HTTP with SSE of revision 2024-11-05. Messages reach the inbox as they were sent."""

import json
import socket
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import httpx2

from blendcheck.client.transports import MAX_MESSAGE_BYTES, OVERSIZED, Ended, Inbox, Junk, Rejected, read_message
from blendcheck.model.errors import CannotRun
from blendcheck.sandbox.sandbox import Sandbox

LOOPBACK = ("127.0.0.1", "localhost", "::1", "0.0.0.0")
EVENTS = "text/event-stream"
SESSION = "mcp-session-id"
MAYBE_LEGACY = (400, 404, 405)  # how a server that only has the older transport answers the first POST
NOTICE_SECONDS = 5


class Http:
    """A thread for each request, so that no server can block the harness. `door` is a Unix socket that leads to it."""

    def __init__(self, url: str, headers: Mapping[str, str], inbox: Inbox, door: str | None) -> None:
        self._url, self._inbox = httpx2.URL(url), inbox
        self._is_legacy = False
        is_local = self._url.host in LOOPBACK
        for name, value in headers.items():
            if not (f"{name}{value}".isascii() and f"{name}{value}".isprintable()):
                raise CannotRun(f"the header {name!r} must be one line of ASCII")
        self._client = httpx2.Client(
            headers={"accept": f"application/json, {EVENTS}", "accept-encoding": "identity", **headers},
            timeout=None,
            trust_env=not is_local,  # never through a proxy
            transport=httpx2.HTTPTransport(uds=door) if door else None,
        )

    def send(self, message: dict[str, Any], headers: Mapping[str, str]) -> None:
        thread = threading.Thread(target=self._guarded, args=(lambda: self._post(message, headers),), daemon=True)
        thread.start()
        if "id" not in message:  # A notification must not be overtaken by the next request.
            thread.join(NOTICE_SECONDS)

    def close(self) -> None:
        if SESSION in self._client.headers and not self._client.is_closed:
            with suppress(httpx2.HTTPError):
                self._client.delete(self._url, timeout=1)
        self._client.close()

    def _guarded(self, work: Callable[[], None]) -> None:
        try:
            work()
        except httpx2.SSEError:
            self._inbox.put(OVERSIZED)
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError, RuntimeError, ValueError) as error:
            self._inbox.put(Ended(f"broke the connection: {error!r}"))

    def _post(self, message: dict[str, Any], headers: Mapping[str, str]) -> None:
        sent = {"content-type": "application/json", **headers}
        with self._client.stream("POST", self._url, content=json.dumps(message), headers=sent) as response:
            if response.status_code in (307, 308) and (moved := response.next_request) and self._move_to(moved.url):
                return self._post(message, headers)
            if response.is_success and SESSION in response.headers:
                self._client.headers[SESSION] = response.headers[SESSION]
            if response.is_success and _has_events(response):
                for event in httpx2.EventSource(response, MAX_MESSAGE_BYTES):
                    self._deliver(event)
                return None
            body = bytearray()
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > MAX_MESSAGE_BYTES:
                    return self._inbox.put(OVERSIZED)
        is_request = "id" in message and "method" in message
        if not is_request or (self._is_legacy and response.is_success):
            return None
        text = body.decode(errors="replace").strip()
        reply = read_message(text)
        if not isinstance(reply, Junk) and reply.get("id") == message["id"]:
            return self._inbox.put(reply)
        may_be_legacy = message["method"] == "initialize" and response.status_code in MAYBE_LEGACY
        if may_be_legacy and not self._is_legacy and self._listen(message, headers):
            return None
        said = " ".join(text[:1000].split()) or "no body"
        reason = f"answered HTTP {response.status_code} {response.reason_phrase}, with no reply to the request: {said}"
        return self._inbox.put(Rejected(message["id"], response.status_code, reason))

    def _listen(self, hello: dict[str, Any], headers: Mapping[str, str]) -> bool:
        """Read the older transport's one stream, whose first event says where to post. False if there is none."""
        with self._client.stream("GET", self._url, headers={"accept": EVENTS}) as response:
            if not (response.is_success and _has_events(response)):
                return False
            for event in httpx2.EventSource(response, MAX_MESSAGE_BYTES):
                if event.event == "endpoint" and not self._is_legacy:
                    if not self._move_to(self._url.join(event.data)):
                        return False
                    self._is_legacy = True
                    self.send(hello, headers)
                self._deliver(event)
        self._inbox.put(Ended("closed its event stream"))
        return True

    def _deliver(self, event: httpx2.ServerSentEvent) -> None:
        if event.event == "message" and event.data:
            self._inbox.put(read_message(event.data))

    def _move_to(self, url: httpx2.URL) -> bool:
        """Post to `url` from now on, unless it is another server's, which must not get the headers."""
        is_new_path = (url.scheme, url.netloc) == (self._url.scheme, self._url.netloc) and url != self._url
        if is_new_path:
            self._url = url
        return is_new_path


def _has_events(response: httpx2.Response) -> bool:
    return bool(response.headers.get("content-type", "").partition(";")[0].strip().lower() == EVENTS)


def address_of(url: str, sandbox: Sandbox) -> tuple[str, int]:
    try:
        parts = httpx2.URL(url)
    except httpx2.InvalidURL as error:
        raise CannotRun(f"the server's URL is not valid: {error}") from None
    if sandbox.has_own_network and parts.host not in LOOPBACK:
        raise CannotRun(f"{parts.host} is outside the sandbox: to reach it, set `network = true` under [sandbox]")
    return parts.host, parts.port or (443 if parts.scheme == "https" else 80)


def why_unreachable(host: str, port: int, sandbox: Sandbox) -> str | None:
    problem: Exception | None = None
    try:
        for family, *_, address in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM):
            try:
                with sandbox.new_socket(family) as trial:
                    trial.settimeout(5)
                    trial.connect(address)
                return None
            except OSError as error:
                problem = error
    except (OSError, ValueError, OverflowError) as error:
        problem = error
    advice = ". For a server that you start yourself, set `network = true` under [sandbox]"
    return f"nothing listens at {host}:{port}: {problem}{advice if sandbox.has_own_network else ''}"
