"""The reference server: a small Blender MCP server that keeps the tool-chain contract."""
