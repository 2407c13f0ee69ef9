"""Leaves a sign while Blender renders. It answers no request then, and the harness must tell that from a hang."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from blendcheck.model.trace import RENDERING_SIGN

_SIGN = Path.home() / RENDERING_SIGN


@contextmanager
def signalled() -> Iterator[None]:
    _SIGN.touch()
    try:
        yield
    finally:
        _SIGN.unlink(missing_ok=True)
