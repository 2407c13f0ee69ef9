"""Blender's modules inside Blender, and `None` in the MCP front, which imports the tools only to list them."""

import sys
from typing import Any

__all__ = ["Struct", "bmesh", "bpy"]

# Any piece of Blender data: an object, a modifier, a collection of them.
Struct = Any

bpy: Any = sys.modules.get("bpy")
bmesh: Any = bpy and __import__("bmesh")
