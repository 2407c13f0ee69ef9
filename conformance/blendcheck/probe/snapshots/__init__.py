"""Snapshots of Blender's data, and what differs between two."""
