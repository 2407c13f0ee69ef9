"""Reads the inputs that a tool does not publish from its handler's source."""

import dataclasses

from blendcheck.client import schemas
from blendcheck.client.tool import Tool
from blendcheck.model.requests import signatures
from blendcheck.session.session import Session


def described(session: Session, tool: Tool) -> Tool | None:
    """The tool with its handler's inputs, if it publishes none, or only one table with no keys."""
    keys = list(tool.properties)
    if tool.discovered or keys[1:] or (keys and not schemas.is_open_table(schemas.at(tool.schema, (keys[0],)))):
        return None
    if tool.schema.get("additionalProperties") is False and not keys:
        return None
    found = session.ask(signatures.Describe(tool=tool.handler_name))
    if not (found and found["inputSchema"]["properties"]):
        return None
    if keys:
        found["inputSchema"] = tool.schema | {"properties": {keys[0]: found["inputSchema"]}}
    return dataclasses.replace(tool, discovered=found)
