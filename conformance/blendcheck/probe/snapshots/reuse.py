"""Spares a snapshot the work of reading bytes that the one before it has read."""

import zlib
from collections.abc import Callable
from typing import Any

Key = tuple[str, int]  # what sort of thing the bytes are, and their checksum

_last: dict[Key, tuple[bytes, Any]] = {}
_present: dict[Key, tuple[bytes, Any]] = {}


def read_once(sort: str, raw: bytes, read: Callable[[], Any]) -> Any:
    """What `read` returns, which must depend on nothing but `raw`."""
    key = sort, zlib.crc32(raw)
    known = _last.get(key)
    if known is None or known[0] != raw:
        known = raw, read()
    _present[key] = known
    return known[1]


def finish_snapshot() -> None:
    global _last, _present
    _last, _present = _present, {}
