"""The tools, a file per entity."""

from . import batch, bones, objects

__all__ = ["batch", "bones", "objects"]
