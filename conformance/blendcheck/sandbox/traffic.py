"""Sees which TCP ports a child listens on and where it connects, whatever language it is written in."""

import ctypes
import ipaddress
import socket
import struct
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from blendcheck.sandbox.child import Child
from blendcheck.sandbox.namespaces import Namespaces

ESTABLISHED, LISTENING = "01", "0A"  # as /proc/net/tcp writes them
ETH_P_ALL, SO_ATTACH_FILTER = 3, 26
# A packet filter that keeps only the first packet of each TCP connection: (operation, jump if true, if false, value).
FIRST_PACKETS = (
    (0x30, 0, 0, 0),  # Load the first byte.
    (0x15, 0, 4, 0x45),  # Is it IPv4?
    (0x30, 0, 0, 9),
    (0x15, 0, 7, socket.IPPROTO_TCP),
    (0x30, 0, 0, 20 + 13),  # Load the TCP flags.
    (0x05, 0, 0, 3),
    (0x30, 0, 0, 6),  # It is IPv6.
    (0x15, 0, 3, socket.IPPROTO_TCP),
    (0x30, 0, 0, 40 + 13),
    (0x45, 1, 0, 0x10),  # Only the first packet acknowledges nothing.
    (0x45, 1, 0, 0x02),  # Is it a SYN?
    (0x06, 0, 0, 0),  # Drop it.
    (0x06, 0, 0, 64),  # Keep it.
)


class Ports(NamedTuple):
    """A child's TCP sockets at one moment."""

    listening: set[int]
    connected: set[tuple[int, int]]  # its own port and the other end's, for connections within this machine


class Traffic:
    """`namespaces` are given if the children have a network of their own."""

    def __init__(self, namespaces: Namespaces | None) -> None:
        self._namespaces = namespaces
        self._dialled: set[int] = set()
        self._packets: socket.socket | None = None
        if sys.platform == "linux" and namespaces:
            with suppress(OSError):  # A kernel can be built without packet sockets.
                self._packets = namespaces.new_socket(socket.AF_PACKET, socket.SOCK_DGRAM, socket.htons(ETH_P_ALL))
                program = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *row) for row in FIRST_PACKETS))
                address = struct.pack("HP", len(FIRST_PACKETS), ctypes.addressof(program))
                self._packets.setsockopt(socket.SOL_SOCKET, SO_ATTACH_FILTER, address)
                self._packets.setblocking(False)

    def ports(self, child: Child) -> Ports:
        """The sockets of a child and its descendants."""
        import psutil

        found = Ports(set(), set())
        for process in child.family():
            with suppress(psutil.Error, OSError):  # It has just ended.
                if self._namespaces:
                    ends = _ends_inside(process.pid)
                else:
                    ends = [
                        (each.laddr.port, each.raddr.port if each.raddr else 0)
                        for each in process.net_connections("tcp")
                        if each.status == psutil.CONN_LISTEN
                        or (
                            each.status == psutil.CONN_ESTABLISHED
                            and each.raddr
                            and _is_local(each.laddr.ip, each.raddr.ip)
                        )
                    ]
                found.listening.update(own for own, other in ends if not other)
                found.connected.update((own, other) for own, other in ends if other)
        return found

    def dialled(self) -> set[int]:
        """Each port that anything has tried to connect to, even in vain. Empty on the machine's own network."""
        with suppress(BlockingIOError):
            while self._packets:
                packet = self._packets.recv(64)
                header = 20 if packet[0] == 0x45 else 40
                self._dialled.add(int.from_bytes(packet[header + 2 : header + 4]))
        return set(self._dialled)

    def close(self) -> None:
        if self._packets:
            self._packets.close()


def _is_local(own: str, other: str) -> bool:
    return own == other or ipaddress.ip_address(other.removeprefix("::ffff:")).is_loopback


def _ends_inside(pid: int) -> list[tuple[int, int]]:
    """psutil reads only the tables of the caller's own network."""
    proc = Path("/proc", str(pid))
    held = set()
    for descriptor in (proc / "fd").iterdir():
        with suppress(OSError):
            held.add(str(descriptor.readlink()))
    rows = (line.split() for table in (proc / "net").glob("tcp*") for line in table.read_text().splitlines()[1:])
    own = (row for row in rows if row[3] in (ESTABLISHED, LISTENING) and f"socket:[{row[9]}]" in held)
    return [(int(row[1][-4:], 16), int(row[2][-4:], 16)) for row in own]
