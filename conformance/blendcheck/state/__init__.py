"""Snapshots of Blender's data, and what differs between two. Only `change` can be imported outside Blender."""
