"""The reference server: a small Blender MCP server that keeps the tool-chain contract."""

__version__ = "0.1.0"
