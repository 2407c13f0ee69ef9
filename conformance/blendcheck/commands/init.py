"""`blendcheck init`: works out a config for the server in this folder, and writes it."""

import argparse
from pathlib import Path

from blendcheck.model.errors import CannotRun
from blendcheck.model.text import printable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, default=Path(), help="the server's folder (default: this one)")
    parser.add_argument("--addon", type=Path, metavar="PATH", help="the add-on, if it is not in the server's folder")
    add_consent(parser)


def add_consent(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--yes", action="store_true", help="try the project's programs even without namespaces")


def run(arguments: argparse.Namespace) -> int:
    from blendcheck.commands.discovery.draft import as_toml
    from blendcheck.commands.discovery.search import Search
    from blendcheck.model.config import FILE_NAME
    from blendcheck.reports.output import write_text

    path = arguments.folder / FILE_NAME
    if not arguments.folder.is_dir():
        raise CannotRun(f"{arguments.folder} is not a folder")
    if path.exists():
        raise CannotRun(f"{path} exists already; edit it, or move it away first")
    text = as_toml(Search(arguments.folder.resolve(), addon=arguments.addon).run(is_allowed=arguments.yes))
    write_text(path, text)
    print(f"The server and the add-on met with this config, which is now in {path}:\n")
    print(*map(printable, text.splitlines()), "", "Next: blendcheck check", sep="\n")
    return 0
