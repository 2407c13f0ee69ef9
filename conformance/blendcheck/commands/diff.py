"""`blendcheck diff`: what differs between two .blend files."""

import argparse
from pathlib import Path

from blendcheck.commands import blend_files
from blendcheck.model.change import render
from blendcheck.model.requests.files import Compare
from blendcheck.model.text import count


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("before", type=Path, metavar="A.blend")
    parser.add_argument("after", type=Path, metavar="B.blend")
    parser.epilog = "Exit codes: 0 same, 1 different, 2 could not compare."
    blend_files.configure(parser)


def run(options: argparse.Namespace) -> int:
    changes, report = blend_files.examine(options, [options.before, options.after], Compare())
    blend_files.write_json(options, report | {"changes": changes})
    print(f"{render(changes)}\n\n{count(len(changes), 'change')}" if changes else "No differences")
    return 1 if changes else 0
