"""A report as GitHub-flavoured Markdown, short enough for a CI job summary."""

import re
from collections.abc import Iterable, Sequence
from typing import cast

from blendcheck.model.report import PROBLEMS, Report
from blendcheck.model.text import clip, count, printable
from blendcheck.reports import findings, matrix
from blendcheck.reports.upgrade import upgraded
from blendcheck.scoring.report import FOREIGN, HEADINGS, ScoreReport, coherence_lines, method_of, shortfalls, summary_of

# GitHub drops a job summary of more than 1 MiB.
MAX_ROWS = 300
MAX_FINDINGS = 40
MAX_DRAFTS = 60
_MARKS = {"error": "💥", "fail": "❌", "untested": "❓", "warn": "⚠️", "known": "📌", "pass": "✅", "skip": "·"}


def render(report: Report | ScoreReport) -> str:
    parts = _check(upgraded(cast(Report, report))) if "results" in report else _score(report)
    return "\n\n".join(filter(None, parts)) + "\n"


def _check(report: Report) -> list[str]:
    checks, rows = report["checks"], matrix.rows(report)
    cells = [
        [_code(row.tool["name"]), *(_MARKS[row.cells[check].status] if check in row.cells else "" for check in checks)]
        for row in rows
    ]
    blocks = list(findings.blocks([result for result in report["results"] if result["status"] in PROBLEMS]))
    lies = [claim for claim in report.get("claims", ()) if claim["verdict"] == "false"]
    outcome = "failed" if matrix.has_failed(report) else "passed"
    if report.get("interrupted"):
        outcome = "was interrupted"
    parts = [
        f"## blendcheck: {_code(report['server'].get('name', ''))} {outcome}",
        _text(matrix.scope(report)),
        ", ".join(f"{_MARKS[status]} {number:,} {status}" for status, number in matrix.tally(report).items()),
        _folded(count(len(rows), "tool"), _table(["tool", *checks], cells), len(rows) > 25),
    ]
    if causes := report["causes"]:
        listed = [
            [_MARKS[cause["severity"]], _text(cause["title"]), f"{len(cause['tools']):,}", _text(cause["fix"])]
            for cause in causes
        ]
        parts.insert(-1, _table(["", "cause", "tools", "fix"], listed))
    if blocks:
        parts += ["### Findings", *map(_fenced, blocks[:MAX_FINDINGS]), _more(len(blocks) - MAX_FINDINGS)]
    if lies:
        claims = [[_code(lie["tool"]), _code(lie["quote"]), _code(lie["observed"])] for lie in lies]
        parts += ["### False claims", _table(["tool", "says", "observed"], claims)]
    if drafts := report.get("drafts"):
        diffs = [f"{_code(one['tool'])}\n\n{_fenced(_lines(one['diff']), 'diff')}" for one in drafts[:MAX_DRAFTS]]
        body = "\n\n".join(filter(None, [*diffs, _more(len(drafts) - MAX_DRAFTS)]))
        parts += ["### Drafts, from what this run observed", _folded(count(len(drafts), "tool"), body, True)]
    if "score" in report:
        score = cast(ScoreReport, report["score"])
        parts += ["### Descriptions", _verdict(score), _folded("Scores", _score_table(score), True)]
    return parts


def _score(report: ScoreReport) -> list[str]:
    return [
        f"## blendcheck score: {_code(report['server']['name'])}",
        _verdict(report),
        *map(_code, coherence_lines(report["server"])),
        *(f"❌ {_code(shortfall)}" for shortfall in shortfalls(report)),
        _score_table(report),
    ]


def _verdict(report: ScoreReport) -> str:
    return f"**{summary_of(report['server'])}.** {_text(method_of(report))}."


def _score_table(report: ScoreReport) -> str:
    rows = [
        [f"{tool['tdqs']} {tool['tier']}", *(str(tool["scores"][key]) for key in HEADINGS), _text(tool["edit"] or "")]
        if tool["judged"]
        else ["?", *[""] * len(HEADINGS), FOREIGN]
        for tool in report["tools"]
    ]
    named = sorted(
        ([_code(tool["name"]), *row] for tool, row in zip(report["tools"], rows, strict=True)), key=lambda row: row[1]
    )
    return _table(["tool", "TDQS", *HEADINGS.values(), "best edit"], named)


def _table(headings: Sequence[str], rows: Sequence[Iterable[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows[:MAX_ROWS]]
    table = "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)
    return f"{table}\n\n{_more(len(rows) - MAX_ROWS)}".rstrip()


def _more(number: int) -> str:
    return f"And {number:,} more, in the JSON and HTML reports." if number > 0 else ""


def _folded(summary: str, body: str, is_folded: bool) -> str:
    return f"<details><summary>{summary}</summary>\n\n{body}\n\n</details>" if is_folded else body


def _ticks(text: str, least: int) -> str:
    return "`" * max(least, 1 + max(map(len, re.findall(r"`+", text)), default=0))


def _code(text: str) -> str:
    """A code span, in which nothing is markup, a link or a mention."""
    text = clip(printable(text), 300)
    ticks = _ticks(text, 1)
    return f"{ticks} {text} {ticks}" if "`" in text or not text.strip() else f"{ticks}{text}{ticks}"


def _lines(lines: list[str]) -> str:
    return "\n".join(printable(line.expandtabs(4)) for line in lines)


def _fenced(text: str, language: str = "text") -> str:
    text = clip(text, 5000)
    return f"{_ticks(text, 3)}{language}\n{text}\n{_ticks(text, 3)}"


def _text(text: str) -> str:
    """Our own prose, which may quote a server. Only plain names in backticks stay code."""
    pieces = re.split(r"(`\w+`)", clip(printable(text), 300))
    pieces[::2] = [re.sub(r"[\\`*_~<>\[\]&#@$]|:(?=\S)|(?<=www)\.", r"\\\g<0>", piece) for piece in pieces[::2]]
    return "".join(pieces)
