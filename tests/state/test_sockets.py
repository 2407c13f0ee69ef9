"""The add-on's sockets send at once."""

import socket

from blendcheck.probe import sockets


def test_both_ends_of_a_connection_send_at_once(monkeypatch):
    monkeypatch.setattr(socket.socket, "__init__", socket.socket.__init__)  # so that it is put back afterwards
    sockets.send_at_once()
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        socket.create_connection(listener.getsockname()) as dialled,
        listener.accept()[0] as accepted,
        socket.socket(type=socket.SOCK_DGRAM),  # It has no such option, and must still open.
    ):
        assert all(end.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY) for end in (dialled, accepted))
