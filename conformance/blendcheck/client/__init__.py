"""Speaks MCP: transports, tool definitions and replies."""
