"""The tools, a file per entity. Importing a file declares its tools."""

from . import actions, batch, bones, deletion, materials, objects, scenes, session, skinning, stacks

__all__ = ["actions", "batch", "bones", "deletion", "materials", "objects", "scenes", "session", "skinning", "stacks"]
