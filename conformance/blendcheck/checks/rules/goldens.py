"""Goldens: one syrupy file for each tool, with an entry for each case."""

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Self
from urllib.parse import quote

from syrupy.data import Snapshot, SnapshotCollection
from syrupy.extensions.amber import AmberDataSerializer

from blendcheck.model import jsontree
from blendcheck.model.case import Case
from blendcheck.model.change import Change, render
from blendcheck.model.errors import CannotRun

VERSION = 2
MAX_NAME = 250  # File systems allow 255 bytes.
VARIES = " <varies>"  # ends a line in place of a value that differs on each run
_HEADER = f"golden version {VERSION}"
_VALUE = re.compile(r".*?(?: ->| =)(?= )")  # a line up to its value
_RELATIVE_PATH = re.compile(r'"//(?:[^"\\]|\\.)*')  # as a JSON string


@dataclass(frozen=True)
class Golden:
    lines: list[str]
    case: Case | None  # the call, if it was generated
    version: int = VERSION

    @classmethod
    def of(cls, changes: list[Change], again: list[Change], case: Case | None) -> Self:
        """`again` holds the changes of the same call, made once more."""
        lines, others = _lines(changes, VERSION), _lines(again, VERSION)
        if len(lines) == len(others):
            lines = [line if line == other else _masked(line, other) for line, other in zip(lines, others, strict=True)]
        return cls(lines, case)

    @classmethod
    def parsed(cls, text: str) -> Self:
        lines = [line if line.startswith(("case {", "call {")) else _plain(line) for line in text.splitlines()]
        version = VERSION if lines[:1] == [_HEADER] else 1
        first, *rest = lines[version - 1 :] or [""]
        if first.startswith("case {"):
            return cls(rest, Case.model_validate_json(first.removeprefix("case ")), version)
        if call := re.fullmatch(r"call (\{.*\}) on (.*)", first):
            return cls(rest, Case(arguments=json.loads(call[1]), fixture=call[2]), version)
        return cls([first, *rest], None, version)

    def __str__(self) -> str:
        case = self.case and json.dumps(self.case.model_dump(exclude_defaults=True, exclude={"name"}), sort_keys=True)
        return "\n".join([_HEADER, *([f"case {case}"] if case else []), *self.lines])

    def beside(self, changes: list[Change], again: list[Change] | None = None) -> tuple[list[str], list[str]]:
        """The golden's lines and a call's, made equal wherever they may differ.

        Version 1 does not record which values vary, so `again` shows it. A vector or an array never may.
        """
        lines = _lines(changes, self.version)
        others = lines if again is None else _lines(again, self.version)
        if not len(self.lines) == len(lines) == len(others):
            return self.lines, lines

        def may_differ(expected: str, line: str, other: str) -> bool:
            if expected.endswith(VARIES):
                return line.startswith(expected.removesuffix(VARIES))
            return line != other and not re.search(r"\[-?\d[^\]]*,", _VALUE.sub("", line, count=1))

        rows = zip(self.lines, lines, others, strict=True)
        return self.lines, [expected if may_differ(expected, line, other) else line for expected, line, other in rows]


def _lines(changes: list[Change], version: int) -> list[str]:
    lines = [_plain(line) for line in (render(changes) if changes else "no change").splitlines()]
    return lines if version == 1 else [*lines, *_moments(changes)]


def _plain(line: str) -> str:
    """Blender writes a relative path with the slashes of its system, and reads it with either."""
    return _RELATIVE_PATH.sub(lambda path: path[0].replace("\\\\", "/"), line.rstrip())


def _moments(changes: list[Change]) -> Iterator[str]:
    """The figures that tell apart two arrays with the same bounds and mean, such as a shape and its mirror image."""
    for change in changes:
        for path, value in jsontree.walk(change["after"]):
            if path[-1:] == ("moments",):
                yield f"moments of {change['path']}{''.join(map(str, path[1:-1:2]))} = {value}"


def _masked(line: str, other: str) -> str:
    shared = "".join(one for one, _ in takewhile(lambda pair: pair[0] == pair[1], zip(line, other, strict=False)))
    up_to_value = _VALUE.match(shared)
    return (up_to_value[0] if up_to_value else shared.rpartition('"')[0]) + VARIES


def path_of(folder: Path, tool: str) -> Path:
    name = quote(tool, safe="", errors="backslashreplace")
    if len(name) > MAX_NAME:
        name = f"{name[:100]}-{hashlib.sha256(name.encode()).hexdigest()[:16]}"
    return folder / f"{name}.ambr"


def read(path: Path, case: str) -> Golden | None:
    if not path.exists():
        return None
    try:
        collection = AmberDataSerializer.read_file(str(path))
        entry = collection.get(case)
        golden = None if entry is None else Golden.parsed(str(entry.data))
    except Exception as error:
        raise CannotRun(f"cannot read the golden {path}: {error}") from error
    if not collection.has_snapshots:
        raise CannotRun(f"{path} holds no golden that syrupy can read; delete it and run with --update-snapshots")
    return golden


def write(path: Path, case: str, golden: Golden) -> None:
    """Set one entry. The file's other entries, and the folder's other files, stay."""
    collection = SnapshotCollection(location=str(path))
    collection.add(Snapshot(name=case, data=str(golden)))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        AmberDataSerializer.write_file(collection, merge=True)
    except OSError as error:
        raise CannotRun(f"cannot write the golden {path}: {error.strerror}") from error
