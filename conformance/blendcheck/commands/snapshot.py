"""`blendcheck snapshot`: the whole state of a .blend file."""

import argparse
from pathlib import Path

from blendcheck.commands import blend_files
from blendcheck.model.change import field_lines
from blendcheck.model.requests.files import Describe
from blendcheck.model.text import printable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="A.blend")
    parser.epilog = "Exit codes: 0 read, 2 could not read."
    blend_files.configure(parser)


def run(options: argparse.Namespace) -> int:
    contents, report = blend_files.examine(options, [options.file], Describe())
    blend_files.write_json(options, report | contents)
    lines = []
    for block in contents["datablocks"]:
        lines += [printable(block["path"]), *field_lines(block["fields"], "    ")]
    for section in ("settings", "context"):
        lines += [section, *field_lines({f".{name}": value for name, value in contents[section].items()}, "    ")]
    print("\n".join(lines))
    return 0
