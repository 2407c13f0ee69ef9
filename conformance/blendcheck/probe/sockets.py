"""Keeps the add-on's connections from waiting on each other's acknowledgements."""

import socket
from contextlib import suppress
from typing import Any


def send_at_once() -> None:
    """Switch off Nagle's algorithm on every socket that Python makes from now on.

    Many add-ons send a reply's length and then its body. By default the system holds the body back until the length
    is acknowledged, which the other side puts off for 40 ms or more: longer than all the rest of a call.
    """
    plain = socket.socket.__init__

    def init(sock: socket.socket, *args: Any, **kwargs: Any) -> None:
        plain(sock, *args, **kwargs)
        with suppress(OSError):  # Only a TCP socket has the option.
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    socket.socket.__init__ = init  # type: ignore[method-assign, assignment]
