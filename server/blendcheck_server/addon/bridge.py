"""The socket inside Blender. It has no thread: whoever owns the main thread calls `poll`."""

import hmac
import json
import selectors
import socket
from collections.abc import Callable

from . import wire
from .contract import Json

SEND_SECONDS = 5  # A front that stops reading holds up Blender no longer than this.


class Bridge:
    def __init__(self, port: int, secret: str, answer: Callable[[Json], Json]) -> None:
        self._secret = secret.encode()
        self._answer = answer
        self._listener = socket.create_server((wire.HOST, port))
        self._listener.setblocking(False)
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._listener, selectors.EVENT_READ)
        self._received: dict[socket.socket, bytearray] = {}
        self.port: int = self._listener.getsockname()[1]

    @property
    def has_clients(self) -> bool:
        return bool(self._received)

    def poll(self, timeout: float | None) -> None:
        """Serve whatever arrives within `timeout` seconds, one call at a time."""
        for key, _ in self._selector.select(timeout):
            client = key.fileobj
            assert isinstance(client, socket.socket)
            try:
                if client is self._listener:
                    self._accept()
                else:
                    self._serve(client)
            except (OSError, ValueError, TypeError, RecursionError):
                if client is not self._listener:
                    self._drop(client)

    def close(self) -> None:
        for client in list(self._received):
            self._drop(client)
        self._selector.close()
        self._listener.close()

    def _accept(self) -> None:
        client, _ = self._listener.accept()
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        client.settimeout(SEND_SECONDS)
        self._selector.register(client, selectors.EVENT_READ)
        self._received[client] = bytearray()

    def _drop(self, client: socket.socket) -> None:
        self._selector.unregister(client)
        del self._received[client]
        client.close()

    def _serve(self, client: socket.socket) -> None:
        received, chunk = self._received[client], client.recv(1 << 18)
        received += chunk
        if not chunk or len(received) > wire.MAX_MESSAGE_BYTES:
            raise ConnectionError
        if not chunk.endswith(b"\n"):
            return
        request = json.loads(received)
        received.clear()
        if not (isinstance(request, dict) and hmac.compare_digest(str(request.get("secret")).encode(), self._secret)):
            raise PermissionError
        # A front that times out hangs up, and then looks for the `started` notice. So the notice is sent first, and
        # the call runs only if the front has not hung up by then. A call can never run without the front knowing.
        client.sendall(wire.encode({"id": request.get("id"), "started": True}))
        if any(key.fileobj is client for key, _ in self._selector.select(0)):
            raise ConnectionError
        reply = json.dumps({"id": request.get("id"), "reply": self._answer(request)}, ensure_ascii=False)
        client.sendall(reply.encode(errors="replace") + b"\n")  # A file path may hold bytes that are not UTF-8.
