"""Reads tool definitions, however a `tools/list` reply was saved."""

import json
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from tdqs import ToolDefinition

from blendcheck.model.errors import CannotRun
from blendcheck.model.text import clip, printable

MAX_BYTES = 64 * 2**20
MAX_DEPTH = 100
MAX_DESCRIPTION = 100_000

# White space, and the framing of server-sent events, between one JSON value and the next.
_BETWEEN = re.compile(r"(?:\s+|data:|(?:event|id|retry)?:[^\n]*)*")


@dataclass
class Saved:
    server: str
    tools: list[Any]
    is_partial: bool = False  # The last page has a cursor, so the server has more tools.


def read_file(path: str) -> Saved:
    """Read a file, or standard input for `-`."""
    try:
        with sys.stdin.buffer if path == "-" else Path(path).open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise CannotRun(f"{path} is larger than the limit of {MAX_BYTES // 2**20} MiB")
        saved = Saved(Path(path).stem if path != "-" else "standard input", [])
        for value in _values(data.decode(json.detect_encoding(data))):
            _unwrap(value, saved)
    except OSError as error:
        raise CannotRun(f"cannot read {path}: {error.strerror}") from error
    except ValueError as error:
        raise CannotRun(f"{path} is not JSON: {error}") from error
    except RecursionError as error:
        raise CannotRun(f"{path} nests deeper than the limit of {MAX_DEPTH} levels") from error
    if not saved.tools:
        raise CannotRun(f'{path} holds no tools: expected {{"tools": [...]}}, a JSON-RPC reply, a list or one tool')
    return saved


def _values(text: str) -> Iterator[Any]:
    decoder, position = json.JSONDecoder(), 0
    while (gap := _BETWEEN.match(text, position)) and gap.end() < len(text):
        value, position = decoder.raw_decode(text, gap.end())
        yield value


def _unwrap(value: Any, saved: Saved, in_list: bool = False) -> None:
    if isinstance(value, list):
        for item in value:
            _unwrap(item, saved, in_list=True)
    elif not isinstance(value, dict):
        if in_list:
            saved.tools.append(value)
    elif "jsonrpc" in value or "result" in value:
        _unwrap(value.get("result"), saved)
    elif "tools" in value or "serverInfo" in value:
        info = value.get("serverInfo")
        name = info.get("name") if isinstance(info, dict) else value.get("serverName")
        saved.server = name if name and isinstance(name, str) else saved.server
        if isinstance(value.get("tools"), list):
            saved.tools += value["tools"]
            saved.is_partial = bool(value.get("nextCursor"))
    elif in_list or "name" in value:
        saved.tools.append(value)


def parse(entries: Iterable[Any]) -> list[ToolDefinition]:
    """Validate `tools/list` entries. Unlike `tdqs.parse_tool_definitions`, this takes more than 500."""
    tools: dict[str, ToolDefinition] = {}
    for number, entry in enumerate(entries, 1):
        if not isinstance(entry, dict):
            raise CannotRun(f"tool {number} is not an object")
        if isinstance(entry.get("function"), dict):  # OpenAI's form wraps the definition.
            entry = entry["function"]
        if "inputSchema" not in entry and isinstance(entry.get("parameters"), dict):
            entry = {**entry, "inputSchema": entry["parameters"]}
        which = f"tool {number} ({clip(printable(str(entry.get('name', 'unnamed'))), 80)})"
        try:
            tool = ToolDefinition.model_validate(entry)
        except ValidationError as error:
            first = error.errors()[0]
            raise CannotRun(f"{which}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from error
        if tool.name in tools:
            raise CannotRun(f"{which} has the name of an earlier tool")
        if len(tool.description or "") > MAX_DESCRIPTION:
            raise CannotRun(f"{which}: the description is longer than the limit of {MAX_DESCRIPTION:,} characters")
        if _is_too_deep(entry):
            raise CannotRun(f"{which} nests deeper than the limit of {MAX_DEPTH} levels")
        tools[tool.name] = tool
    if not tools:
        raise CannotRun("the server lists no tools")
    return list(tools.values())


def _is_too_deep(entry: dict[str, Any]) -> bool:
    level: list[Any] = [entry]
    for _ in range(MAX_DEPTH):
        level = [
            child
            for value in level
            for child in (value.values() if isinstance(value, dict) else value)
            if isinstance(child, (dict, list))
        ]
        if not level:
            return False
    return True
