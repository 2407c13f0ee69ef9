"""One difference between two snapshots, and how it reads."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, Literal, NotRequired, TypedDict

from blendcheck.model.text import clip, printable

_QUOTED = r'"(?:[^"\\]|\\.)*"'
_NAME = rf"\[{_QUOTED}(?:, {_QUOTED})?\]"
_LINKED = re.compile(rf"^\w+\[{_QUOTED}, ")
_OUTSIDE_UNDO = re.compile(
    rf"(?:context\.)?(?:scenes{_NAME}\.(?:cursor|tool_settings)|images{_NAME}\.pixels|brushes|palettes{_NAME}\.colors"
    rf"|libraries{_NAME}\.parent)\b"
)
# Blender makes and drops these as it likes while they hold only zeros.
OPTIONAL_ATTRIBUTE = re.compile(
    r"sharp_(face|edge)|material_index|\.?uv_seam|freestyle_(face|edge)|\.hide_(vert|edge|poly)|\.sculpt_mask|\.pn\..*"
)


class Change(TypedDict):
    """A value is plain JSON, `{"ref": path}`, `{"summary": text}`, or `{"fields": {relative path: value}}`.

    The summary of an array of points has its `moments` beside it.
    """

    op: Literal["added", "removed", "changed"]
    path: str
    before: Any
    after: Any
    users: NotRequired[int]  # of an added or removed datablock
    detail: NotRequired[str]  # how much of an array differs
    growth: NotRequired[list[int]]  # of a mesh's topology: how many vertices, edges and faces it has gained


def is_context(change: Change) -> bool:
    """Whether it is about mode, selection or what is active, and not about data."""
    return change["path"].startswith("context.")


def is_outside_undo(change: Change) -> bool:
    """Whether Blender's undo goes its own way with this state, whatever the tool pushed."""
    if "users" in change and (shape(change) == "libraries[]" or _LINKED.search(change["path"])):
        return True
    return _OUTSIDE_UNDO.match(change["path"]) is not None


def shape(change: Change) -> str:
    """Its path without names and indices: `objects[].location`."""
    return re.sub(rf"{_NAME}|\[[\d:]+\]", "[]", change["path"])


def describe(change: Change) -> str:
    """One line."""
    return _headline(change, limit=120)


def render(changes: Iterable[Change]) -> str:
    """Every change, with what sets each new thing apart from a fresh one."""
    lines = []
    for change in changes:
        lines.append(_headline(change, limit=2000))
        if _has_fields(change["after"]):
            lines.extend(field_lines(change["after"]["fields"], "    "))
    return "\n".join(lines)


def _headline(change: Change, limit: int) -> str:
    before, after = change["before"], change["after"]
    if change["op"] == "changed":
        spell = repr if show(before) == show(after) and not isinstance(after, dict) else show
        sign, note = "~", f"{clip(spell(before), limit)} -> {clip(spell(after), limit)}"
        if "detail" in change:
            note += f"  ({change['detail']})"
    else:
        sign, value = ("+", after) if change["op"] == "added" else ("-", before)
        note = "" if value is None or _has_fields(value) else clip(show(value), limit)
        if change.get("users") == 0:
            note = "(0 users)"
    return printable(f"{sign} {change['path']}  {note}".rstrip())


def _has_fields(value: Any) -> bool:
    return isinstance(value, dict) and "fields" in value


def field_lines(fields: dict[str, Any], indent: str) -> Iterator[str]:
    for path, field in fields.items():
        if _has_fields(field):
            yield printable(f"{indent}{path}")
            yield from field_lines(field["fields"], indent + "    ")
        else:
            yield printable(f"{indent}{path} = {clip(show(field), 2000)}")


def show(value: Any) -> str:
    """A value as Python would spell it, with floats cut to what survives a change of platform."""
    if isinstance(value, float):
        return f"{value + 0.0:.6g}"
    if isinstance(value, list):
        return f"[{', '.join(show(round(item, 6) if isinstance(item, float) else item) for item in value)}]"
    if isinstance(value, dict):
        return str(value.get("ref") or value.get("summary") or "...")
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)
