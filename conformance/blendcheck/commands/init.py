"""`blendcheck init`: writes a config for the server in this folder."""

import argparse
import textwrap
from pathlib import Path

from blendcheck.model.errors import CannotRun
from blendcheck.model.text import printable

DIALECT = """
# Without any key here, failures are recognised by isError and by the usual fields.
[dialect]
# error = "error"        # the field that is set on failure
# error_text = "^Error"  # or, for prose, a pattern that marks one
# code = "kind"          # the field with the error code
# names = "result"       # the table that holds returned names
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, default=Path(), help="the server's folder (default: this one)")


def run(arguments: argparse.Namespace) -> int:
    import tomli_w

    from blendcheck.commands.survey import survey
    from blendcheck.model.config import FILE_NAME
    from blendcheck.reports.output import write_text

    path = arguments.folder / FILE_NAME
    if not arguments.folder.is_dir():
        raise CannotRun(f"{arguments.folder} is not a folder")
    if path.exists():
        raise CannotRun(f"{path} exists already; edit it, or move it away first")
    found = survey(arguments.folder.resolve())
    notes = [line for doubt in found.doubts for line in textwrap.wrap(f"TODO: {printable(doubt)}", 110)]
    tables = tomli_w.dumps({"server": found.server, "blender": found.blender})
    write_text(path, "".join(f"# {line}\n" for line in notes) + tables + ("" if found.has_envelope else DIALECT))
    print(f"Wrote {path}:\n\n{tables}")
    for doubt in found.doubts:
        print(f"Could not work out: {printable(doubt)}")
    print("Review it, then run: blendcheck check")
    return 0
