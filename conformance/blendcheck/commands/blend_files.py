"""What `diff` and `snapshot` share."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from blendcheck.model.errors import CannotRun, Lost
from blendcheck.model.requests import Answer, Request
from blendcheck.model.requests.files import Read, Version
from blendcheck.model.text import printable
from blendcheck.reports.output import write_text
from blendcheck.sandbox.blenders import version_argument
from blendcheck.sandbox.sandbox import Sandbox
from blendcheck.session.blender import Blender, ProbeError

SCHEMA_VERSION = 1


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the result to this file")
    blender = parser.add_mutually_exclusive_group()
    blender.add_argument("--blender", metavar="EXECUTABLE", help="the Blender to use (default: the installed bpy)")
    blender.add_argument("--python", metavar="PYTHON", help="a Python that has the bpy to use")
    blender.add_argument("--blender-version", type=version_argument, metavar="X.Y", help="the Blender to fetch and use")


def examine(options: argparse.Namespace, files: list[Path], request: Request[Answer]) -> tuple[Answer, dict[str, Any]]:
    """Open each file in Blender, then ask the probe. Returns its answer and the start of the JSON report."""
    for file in files:
        if not file.is_file():
            raise _unreadable(file, "it is not a file" if file.exists() else "there is no such file")
        if options.json and options.json.exists() and options.json.samefile(file):
            raise CannotRun(f"--json would overwrite {printable(str(file))}")
    if options.json and options.json.suffix.lower() == ".blend":
        raise CannotRun(f"--json takes the name of the report to write, not {printable(str(options.json))}")
    report: dict[str, Any] = {"schemaVersion": SCHEMA_VERSION, "warnings": []}
    with (
        Sandbox() as sandbox,
        Blender(sandbox, executable=options.blender, python=options.python, version=options.blender_version) as blender,
    ):
        report["blender"] = blender.ask(Version())
        for file in files:
            try:
                facts = blender.ask(Read(str(file.absolute())))
            except (CannotRun, Lost, ProbeError) as error:
                raise _unreadable(file, str(error)) from error
            report["warnings"] += [f"{file}: {warning}" for warning in facts]
        try:
            answer = blender.ask(request)
        except (Lost, ProbeError) as error:
            raise _unreadable(" and ".join(map(str, files)), str(error)) from error
    for warning in report["warnings"]:
        print(f"blendcheck: warning: {printable(warning)}", file=sys.stderr)
    return answer, report


def _unreadable(file: Path | str, reason: str) -> CannotRun:
    return CannotRun(f"cannot read {printable(str(file))}: " + "\n".join(map(printable, reason.splitlines())))


def write_json(options: argparse.Namespace, report: dict[str, Any]) -> None:
    if options.json:
        write_text(options.json, json.dumps(report, indent=1) + "\n")
