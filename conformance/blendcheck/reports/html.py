"""A report as one HTML file that needs no network. Its templates, style and script are in page/."""

import base64
import hashlib
import json
import re
from collections import defaultdict
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple, cast

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from blendcheck.model import change
from blendcheck.model.report import PROBLEMS, FaultPoint, Report
from blendcheck.model.text import clip, count, printable
from blendcheck.reports import matrix
from blendcheck.reports.upgrade import upgraded
from blendcheck.scoring import report as scoring

_PAGE = Path(__file__).with_name("page")


class Cause(NamedTuple):
    """One thing that is wrong, and the rows in which it is."""

    status: str
    check: str
    text: str
    rows: list[int]


class Flow(NamedTuple):
    """A ref key, with the tools that return it and the tools that take it."""

    key: str
    producers: list[str]
    consumers: list[str]


def render(report: Report | scoring.ScoreReport) -> str:
    environment = Environment(
        loader=FileSystemLoader(_PAGE),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_visible,
    )
    environment.filters |= {
        "arguments": lambda value: json.dumps(value, ensure_ascii=False),
        "by_line": _by_line,
        "clip": clip,
        "counted": count,
        "describe": change.describe,
        "prose": _prose,
    }
    environment.globals |= {"matrix": matrix, "scoring": scoring}
    style, script = ((_PAGE / name).read_text(encoding="utf-8") for name in ("style.css", "script.js"))
    context: dict[str, Any] = {"report": None, "score": report, "claims": {}}
    if "results" in report:
        context = _check_context(upgraded(cast(Report, report)))
    return environment.get_template("report.html").render(
        context,
        name=report["server"].get("name", ""),
        style=Markup(style),
        script=Markup(script),
        policy=f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}",
    )


def _check_context(report: Report) -> dict[str, Any]:
    rows = matrix.rows(report)
    claims = defaultdict(list)
    for claim in report.get("claims", ()):
        claims[claim["tool"]].append(claim)
    return {
        "report": report,
        "score": cast(scoring.ScoreReport | None, report.get("score")),
        "claims": dict(claims),
        "rows": rows,
        "causes": _causes(rows),
        "flows": _flows(report),
    }


def _causes(rows: list[matrix.Row]) -> list[Cause]:
    """The most widespread first, and failures before warnings."""
    found: dict[tuple[str, str, str], dict[int, None]] = defaultdict(dict)
    for number, row in enumerate(rows):
        for check, cell in row.cells.items():
            for result in cell.results:
                if result["status"] in PROBLEMS:
                    for finding in result["findings"]:
                        found[finding["severity"], check, finding["cause"]][number] = None
    causes = [Cause(*key, list(numbers)) for key, numbers in found.items()]
    return sorted(causes, key=lambda cause: (cause.status == "warn", -len(cause.rows)))


def _flows(report: Report) -> list[Flow]:
    """A list of names feeds the input for one of them, so `boneNames` is drawn with `boneName`."""
    keys = {key for tool in report["tools"] for key in (*tool["returns"], *tool["takes"])}
    flows: dict[str, Flow] = {}
    for tool in report["tools"]:
        for side, own in enumerate((tool["returns"], tool["takes"])):
            for key in dict.fromkeys(key.removesuffix("s") if key.removesuffix("s") in keys else key for key in own):
                flow = flows.setdefault(key, Flow(key, [], []))
                (flow.producers, flow.consumers)[side].append(tool["name"])
    return sorted(flows.values(), key=lambda flow: (-len(flow.producers) - len(flow.consumers), flow.key))


def _by_line(points: list[FaultPoint]) -> list[list[FaultPoint]]:
    """The points of each source line, with the lines in the order in which they first ran."""
    order: dict[tuple[str, int], int] = {}

    def place(point: FaultPoint) -> int:
        return order.setdefault((point["file"], point["line"]), len(order))

    return [list(group) for _, group in groupby(sorted(points, key=place), place)]


def _visible(value: object) -> object:
    """Spell out control characters, which could hide or reorder the text around them."""
    if isinstance(value, str) and not isinstance(value, Markup) and not value.isprintable():
        return "\n".join(printable(line.expandtabs(4)) for line in value.splitlines())
    return value


def _prose(text: str) -> Markup:
    """Set what is in backticks as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(_visible(text)))))


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
