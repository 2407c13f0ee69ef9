"""Writes the files that a run was asked for."""

import json
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path

from blendcheck.model.errors import CannotRun

FORMATS = ("json", "junit", "markdown", "html")


def write_text(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", errors="backslashreplace")
    except OSError as error:
        raise CannotRun(f"cannot write {path}: {error.strerror}") from None


def write_reports(report: Mapping[str, object], paths: dict[str, str]) -> None:
    """Write the report in each format, named as in `FORMATS`."""
    for name, path in paths.items():
        view = None if name == "json" else import_module(f"blendcheck.reports.{name}")
        write_text(Path(path), view.render(report) if view else json.dumps(report, indent=1) + "\n")
