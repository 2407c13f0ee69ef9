"""A report as one HTML file that needs no network. It holds the data as JSON, and the scripts in page/ draw it."""

import base64
import hashlib
import json
from html import escape
from pathlib import Path
from string import Template

from blendcheck.model.report import Report
from blendcheck.reports.page_data import page_data
from blendcheck.scoring.report import ScoreReport

_PAGE = Path(__file__).with_name("page")
_SCRIPTS = ("elements.js", "details.js", "views.js", "navigation.js")


def render(report: Report | ScoreReport) -> str:
    data = page_data(report)
    style, script = _read("style.css"), "\n".join(map(_read, _SCRIPTS))
    return Template(_read("report.html")).substitute(
        title=escape(data["name"]),
        # Without a "<", no text from a server can end the element that holds the data.
        data=json.dumps(data, separators=(",", ":")).replace("<", r"\u003c"),
        style=style,
        script=script,
        policy=f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}",
    )


def _read(name: str) -> str:
    return (_PAGE / name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
