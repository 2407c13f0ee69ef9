"""Blender's modules inside Blender, and `None` in the MCP front, which imports the tools only to list them."""

import sys
from typing import Any

__all__ = ["Struct", "bmesh", "bpy", "datablock_kinds", "mathutils"]

# Any piece of Blender data: an object, a modifier, a collection of them.
Struct = Any

bpy: Any = sys.modules.get("bpy")
bmesh: Any = bpy and __import__("bmesh")
mathutils: Any = bpy and __import__("mathutils")


def datablock_kinds() -> list[str]:
    """The names of the collections in `bpy.data`: objects, meshes and so on."""
    kinds = [prop.identifier for prop in bpy.data.bl_rna.properties if prop.type == "COLLECTION"]
    return [kind for kind in kinds if kind != "all_ids"]
