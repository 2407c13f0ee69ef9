"""Copies plain numbers straight from Blender's memory, where RNA would hand them over one at a time.

An address or a length must be one that Blender holds at this moment: never one that was kept or guessed.
"""

import ctypes
from typing import Any

import numpy as np


def array_bytes(items: Any) -> bytes | None:
    """All the bytes of a collection that is one C array. None if it is too short to tell how large an item is."""
    length = len(items)
    if length < 2:
        return None
    first, second, last = items[0].as_pointer(), items[1].as_pointer(), items[length - 1].as_pointer()
    size = second - first
    return ctypes.string_at(first, size * length) if size > 0 and last == first + size * (length - 1) else None


def array(address: int, dtype: Any, length: int) -> Any:
    """Structs that lie side by side. A null pointer leads to none."""
    return np.frombuffer(ctypes.string_at(int(address), dtype.itemsize * int(length)) if address else b"", dtype)


def scattered(addresses: Any, dtype: Any) -> Any:
    """The struct at each of these addresses."""
    start = addresses.min()
    offsets = (addresses - start).astype(np.intp)
    places = int(offsets.max()) + 1
    span = ctypes.c_char * (places - 1 + dtype.itemsize)
    # The view spans memory that is not ours, so it gets no name by which a debugger could print it.
    return np.ndarray(places, f"V{dtype.itemsize}", span.from_address(int(start)), strides=1)[offsets].view(dtype)
