"""A place to make datablocks where neither the user's data nor undo can see them."""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy


@contextmanager
def scratch_data() -> Iterator[Any]:
    with bpy.data.temp_data() as data:
        # Blender 4.5 and 5.0 release this object once too often, which corrupts Python's heap. Later versions only
        # lose its few bytes to the extra reference.
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(data))
        yield data
