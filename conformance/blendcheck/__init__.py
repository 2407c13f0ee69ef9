"""Checks a Blender MCP server against a real Blender. Blender imports this package too, so it loads nothing."""
