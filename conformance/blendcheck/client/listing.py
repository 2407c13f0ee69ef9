"""Gathers the pages of `tools/list`, within limits."""

import json
import time
from collections.abc import Callable
from typing import Any

from blendcheck.model.errors import CannotRun
from blendcheck.model.jsontree import follow
from blendcheck.model.text import printable

MAX_TOOLS = 20_000
MAX_PAGES = 2_000
MAX_BYTES = 32 * 2**20


def gather(fetch: Callable[[dict[str, Any]], dict[str, Any]], seconds: float) -> list[dict[str, Any]]:
    """Every tool on the pages that `fetch` returns. A list that cannot be had whole is refused."""
    tools: dict[str, dict[str, Any]] = {}
    cursors: set[str] = set()
    params: dict[str, Any] = {}
    size, deadline = 0, time.monotonic() + seconds
    while True:
        page = fetch(params)
        size += len(json.dumps(page))
        cursor = page.get("nextCursor")  # Only its absence ends the list: an empty one is a cursor like any other.
        if cursor is not None and repr(cursor) in cursors:
            raise CannotRun(printable(f"tools/list never ends: it gave the cursor {cursor!r:.80} twice"))
        for tool in page["tools"] if isinstance(page.get("tools"), list) else [page]:
            if not is_definition(tool):
                raise CannotRun(printable(f"tools/list has an entry that is not a tool definition: {tool!r:.200}"))
            if tool["name"] in tools:
                raise CannotRun(printable(f"tools/list has two tools named {tool['name']!r:.200}"))
            tools[tool["name"]] = tool
        limits = {
            f"{MAX_TOOLS:,} tools": len(tools) > MAX_TOOLS,
            f"{MAX_PAGES:,} pages": len(cursors) >= MAX_PAGES,
            f"{MAX_BYTES // 2**20} MiB": size > MAX_BYTES,
            f"{seconds:g} s": cursor is not None and time.monotonic() > deadline,
        }
        for limit in filter(limits.get, limits):
            raise CannotRun(f"tools/list goes past the limit of {limit}")
        if cursor is None:
            return list(tools.values())
        cursors.add(repr(cursor))
        params = {"cursor": cursor}


def is_definition(item: Any) -> bool:
    """Whether it has the shape of a tools/list entry, as far as the harness relies on it."""
    if not (isinstance(follow(item, "name"), str) and isinstance(follow(item, "inputSchema"), dict)):
        return False
    shapes = {
        "description": str,
        "annotations": dict,
        "outputSchema": dict,
        "inputSchema.properties": dict,
        "inputSchema.required": list,
    }
    return all(isinstance(follow(item, path), shape | None) for path, shape in shapes.items())
