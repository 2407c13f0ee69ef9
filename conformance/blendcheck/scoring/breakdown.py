"""Adds the descriptions' scores to the report of a `check` run."""

from contextlib import suppress

from blendcheck.model.errors import CannotRun
from blendcheck.model.report import Report
from blendcheck.scoring.definitions import parse
from blendcheck.scoring.estimate import estimate


def add_score(report: Report) -> None:
    """A definition that `blendcheck score` would refuse leaves the report without `score`."""
    with suppress(CannotRun):
        tools = parse(tool["definition"] for tool in report["tools"])
        report["score"] = dict(estimate(report["server"]["name"], tools, report["toolNames"]))
