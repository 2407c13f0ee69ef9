"""`blendcheck score`: grade a server's tool descriptions."""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from blendcheck.errors import CannotRun
from blendcheck.text import clip, count, printable

if TYPE_CHECKING:
    from blendcheck.scoring.report import ScoreReport


def configure(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--file", metavar="TOOLS.json", help="a saved tools/list reply, or - for standard input")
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
    parser.add_argument("--json", type=Path, metavar="FILE", help="write the report as JSON")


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

    endpoint = judge.Endpoint.from_environment() if options.judge else None
    server, entries = _list_tools(options)
    tools = definitions.parse(entries)
    report = judge.judge(server, tools, endpoint, options.cache) if endpoint else estimate.estimate(server, tools)
    print(score_terminal.render(report, options.explain))
    if options.json:
        _write(options.json, json.dumps(report, indent=2) + "\n")
    shortfalls = _shortfalls(report, options.fail_under, options.fail_tool_under)
    for shortfall in shortfalls:
        print(f"FAIL {printable(shortfall)}")
    return 1 if shortfalls else 0


def _list_tools(options: argparse.Namespace) -> tuple[str, list[Any]]:
    from blendcheck.scoring.definitions import read_file

    saved = read_file(options.file)
    if saved.is_partial:
        print(f"blendcheck: {options.file} ends with a nextCursor: later pages are not scored", file=sys.stderr)
    return saved.server, saved.tools


def _write(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise CannotRun(f"cannot write {path}: {error.strerror}") from error


def _shortfalls(report: ScoreReport, server_floor: float | None, tool_floor: float | None) -> list[str]:
    """Why the gate is shut. A tool that could not be judged never passes one."""
    found = []
    score = report["server"]["score"]
    if server_floor and score and score < server_floor:
        found.append(f"the server scores {score}, under {server_floor:g}")
    low = [tool["name"] for tool in report["tools"] if tool["judged"] and tool["tdqs"] < (tool_floor or 0)]
    if low:
        found.append(f"{count(len(low), 'tool')} under {tool_floor:g}: {clip(', '.join(low))}")
    unjudged = [tool["name"] for tool in report["tools"] if not tool["judged"]]
    if unjudged and (server_floor or tool_floor):
        found.append(f"{count(len(unjudged), 'tool')} could not be judged: {clip(', '.join(unjudged))}")
    return found
