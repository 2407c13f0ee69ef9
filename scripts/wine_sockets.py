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
    own = _winapi.GetCurrentProcess()
    with suppress(OSError):  # It has been closed, is no socket, or is not connected.
        copy = _winapi.DuplicateHandle(process, handle, own, 0, False, _winapi.DUPLICATE_SAME_ACCESS)
        try:
            return _describe(socket.socket(fileno=copy))
        finally:
            _winapi.CloseHandle(copy)
    return None


def _describe(found):
    try:
        if found.type != socket.SOCK_STREAM:
            return None
        if found.getsockopt(socket.SOL_SOCKET, socket.SO_ACCEPTCONN):
            return pconn(-1, found.family, found.type, addr(*found.getsockname()[:2]), (), CONN_LISTEN)
        ends = addr(*found.getsockname()[:2]), addr(*found.getpeername()[:2])
        return pconn(-1, found.family, found.type, *ends, CONN_ESTABLISHED)
    finally:
        found.detach()
