"""Runs a test's own Python. It is not traced, since it is no work of the server's."""

import math
import textwrap
from collections.abc import Iterable, Mapping
from typing import Any

import bpy
import mathutils

from blendcheck.model.requests import answers
from blendcheck.model.requests import scripts as requests
from blendcheck.probe import history, starts

_NAMES = {"bpy": bpy, "math": math, "mathutils": mathutils}


@answers(requests.Read)
def read(expression: str) -> Any:
    bpy.context.view_layer.update()  # Otherwise `matrix_world` is stale.
    return _plain(eval(expression.strip(), dict(_NAMES)))


@answers(requests.Run)
def run(source: str, push: bool) -> None:
    starts.left(sites=[])
    exec(compile(textwrap.dedent(source), "<script>", "exec"), dict(_NAMES))
    if push:
        history.push("Artist's edit")


def _plain(value: Any) -> Any:
    """Vectors, matrices and collections become lists, and anything else of Blender's becomes its name."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, bpy.types.bpy_struct):
        return getattr(value, "name", None) or repr(value)
    if isinstance(value, Mapping) or hasattr(value, "to_dict"):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, Iterable) or hasattr(value, "__getitem__"):
        return [_plain(item) for item in value]
    raise TypeError(f"a {type(value).__name__} cannot be read as plain data")
