"""What a call does to the files that its arguments name."""

import contextlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from blendcheck.model import jsontree
from blendcheck.model.change import Change

Stamps = dict[Path, tuple[int, int] | None]  # each file's size and time, or None if it is absent


def stamps(arguments: dict[str, Any], folder: Path) -> Stamps:
    """`folder` is the working folder of Blender and the server."""
    return {folder / text: _stamp(folder / text) for _, text in jsontree.strings(arguments) if "." in text}


def changes(before: Stamps) -> Iterator[Change]:
    """The values are sizes in bytes."""
    for path, old in before.items():
        if (new := _stamp(path)) != old:
            yield {
                "op": "changed" if old and new else "added" if new else "removed",
                "path": f"files[{json.dumps(path.name, ensure_ascii=False)}]",
                "before": old[0] if old else None,
                "after": new[0] if new else None,
            }


def _stamp(path: Path) -> tuple[int, int] | None:
    with contextlib.suppress(OSError, ValueError):
        if os.path.isfile(path):  # noqa: PTH113 - it does not raise for a name that is too long
            return path.stat().st_size, path.stat().st_mtime_ns
    return None
