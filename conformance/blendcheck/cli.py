"""The `blendcheck` command."""

import argparse
import atexit
import gc
import io
import sys
from collections.abc import Sequence
from importlib import import_module

from blendcheck.model.errors import CannotRun

# Each is a module of `blendcheck.commands`, with `configure(parser)` and `run(options) -> exit code`.
COMMANDS = {
    "check": "check a server's tools against a real Blender",
    "fix": "write a patch that makes each call one undo step or nothing, and try it on a copy",
    "diff": "show what differs between two .blend files",
    "snapshot": "show the whole state of a .blend file",
    "score": "grade a server's tool descriptions",
    "init": "write a blendcheck.toml for the server in this folder",
}


def main(argv: Sequence[str] | None = None) -> int:
    gc.set_threshold(100_000)  # Imports make many objects and little garbage.
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A pipe's encoding may lack a name's letters.
    arguments = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(
        prog="blendcheck",
        description="Check that a Blender MCP server keeps undo, rollback and refs right.",
        epilog="Exit codes: 0 nothing failed, 1 findings, 2 could not run.",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if arguments[:1] == [name]:
            module = import_module(f"blendcheck.commands.{name}")
            module.configure(command)
            command.set_defaults(run=module.run)
    options = parser.parse_args(arguments)
    try:
        return int(options.run(options))
    except CannotRun as error:
        print(f"blendcheck: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("blendcheck: interrupted", file=sys.stderr)
        return 130
