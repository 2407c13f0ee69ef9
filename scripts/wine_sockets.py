"""Lists a process's TCP sockets for psutil under Wine. `wine.py` copies it into its own environment's psutil.

Windows names the owner of every socket. Wine 8 names none for one that was accepted, or that only listens, so the
harness could not see who talks to whom. This asks each of the process's handles instead.
"""

import _winapi
import ctypes
import socket
import struct
from contextlib import suppress

from ._common import CONN_ESTABLISHED, CONN_LISTEN
from ._ntuples import addr, pconn

EXTENDED_HANDLE_INFORMATION = 64
HANDLE_ROW = struct.Struct("8xQQI12x")  # its process, its value and its rights
READ_AND_WRITE = 0x12019F
# What `socket.share` gives under Wine: a handle, a mark and a family. IPv6 leaves room for either kind of address.
SHARED_SOCKET, WINE_SHARE_MARK = struct.Struct("8xII60xi548x"), 0xFF00FF00


def net_connections(kind, _pid):
    process = _winapi.OpenProcess(_winapi.PROCESS_DUP_HANDLE, False, _pid)
    try:
        return [found for handle in _handles(_pid) if (found := _connection(process, handle))]
    finally:
        _winapi.CloseHandle(process)


def _handles(pid):
    table = ctypes.create_string_buffer(2**21)
    if status := ctypes.windll.ntdll.NtQuerySystemInformation(EXTENDED_HANDLE_INFORMATION, table, len(table), None):
        raise RuntimeError(f"Wine lists no handles: status {status:#x}")
    (count,) = struct.unpack_from("Q", table)
    rows = HANDLE_ROW.iter_unpack(table[16 : 16 + count * HANDLE_ROW.size])
    return [handle for owner, handle, rights in rows if owner == pid and rights == READ_AND_WRITE]


def _connection(process, handle):
    with suppress(OSError):  # It has been closed, is no socket, or is not connected.
        copy = _winapi.DuplicateHandle(
            process, handle, _winapi.GetCurrentProcess(), 0, False, _winapi.DUPLICATE_SAME_ACCESS
        )
        try:
            found = socket.fromshare(SHARED_SOCKET.pack(copy, WINE_SHARE_MARK, socket.AF_INET6))
        except OSError:
            _winapi.CloseHandle(copy)
            raise
        with found:
            return _describe(found)
    return None


def _describe(found):
    if found.getsockopt(socket.SOL_SOCKET, socket.SO_TYPE) != socket.SOCK_STREAM:
        return None
    own = addr(*found.getsockname()[:2])
    family = socket.AF_INET6 if ":" in own.ip else socket.AF_INET
    if found.getsockopt(socket.SOL_SOCKET, socket.SO_ACCEPTCONN):
        return pconn(-1, family, socket.SOCK_STREAM, own, (), CONN_LISTEN)
    return pconn(-1, family, socket.SOCK_STREAM, own, addr(*found.getpeername()[:2]), CONN_ESTABLISHED)
