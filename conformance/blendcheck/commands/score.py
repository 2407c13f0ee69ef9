"""`blendcheck score`: grade a server's tool descriptions."""

import argparse
import shlex
import sys
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from blendcheck.model.errors import CannotRun
from blendcheck.reports.output import FORMATS, write_reports


def configure(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--file", metavar="TOOLS.json", help="a saved tools/list reply, or - for standard input")
    source.add_argument("--config", type=Path, metavar="FILE", help="the config (default: the one in this folder)")
    source.add_argument("--reference", action="store_true", help="score the reference server")
    source.add_argument("--url", help="a running server, over streamable HTTP")
    parser.add_argument("command", nargs="*", metavar="-- COMMAND", help="start a stdio server with this command")
    parser.add_argument("--tool", action="append", metavar="NAME", help="score and explain only this tool (repeatable)")
    parser.add_argument("--judge", action="store_true", help="ask the model at TDQS_BASE_URL; default: an estimate")
    parser.add_argument(
        "--cache",
        type=Path,
        default=Path(".blendcheck-cache"),
        metavar="FOLDER",
        help="where --judge keeps its answers (%(default)s)",
    )
    parser.add_argument("--explain", action="store_true", help="print the reasons for every tool")
    parser.add_argument("--fail-under", type=_score, metavar="SCORE", help="exit 1 if the server scores less")
    parser.add_argument("--fail-tool-under", type=_score, metavar="SCORE", help="exit 1 if any tool scores less")
    for name in FORMATS:
        parser.add_argument(f"--{name}", metavar="FILE", help=f"write the {name} report")


def _score(text: str) -> float:
    try:
        if 1 <= float(text) <= 5:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a number from 1 to 5")


def run(options: argparse.Namespace) -> int:
    from blendcheck.reports import score_terminal
    from blendcheck.scoring import definitions, estimate, judge
    from blendcheck.scoring.endpoint import Endpoint
    from blendcheck.scoring.report import apply_gates, keep_only, shortfalls

    endpoint = Endpoint.from_environment() if options.judge else None
    server, entries = _list_tools(options)
    tools = definitions.parse(entries)
    report = estimate.estimate(server, tools)
    if options.tool:
        keep_only(report, options.tool)
    if endpoint:
        judge.judge(report, tools, endpoint, options.cache)
    apply_gates(report, options.fail_under, options.fail_tool_under)
    print(score_terminal.render(report, options.explain or bool(options.tool)))
    write_reports(report, {name: getattr(options, name) for name in FORMATS if getattr(options, name)})
    return 1 if shortfalls(report) else 0


def _list_tools(options: argparse.Namespace) -> tuple[str, list[Any]]:
    """A name for the server, and its tools. Names leave out what may be secret: flags, and a URL's path and user."""
    if options.command and (options.file or options.config or options.reference or options.url):
        raise CannotRun(f"{shlex.join(options.command)} would be a second source of tools: give only one")
    if options.file:
        from blendcheck.scoring.definitions import read_file

        saved = read_file(options.file)
        if saved.is_partial:
            print(f"blendcheck: {options.file} ends with a nextCursor: later pages are not scored", file=sys.stderr)
        return saved.server, saved.tools

    from blendcheck.model.config import find
    from blendcheck.session.listing import list_tools

    if options.command:
        return Path(options.command[0]).name, list_tools(command=options.command)
    if options.url:
        tools = list_tools(url=options.url)
        return urlsplit(options.url).hostname or "server", tools
    config = find(options.config, reference=options.reference)
    return "reference server" if options.reference else config.root.name, list_tools(config=config)
