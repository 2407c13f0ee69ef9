"""Fills in the fields that a report of an earlier release lacks, so that every view can rely on them."""

import copy

from blendcheck.model.report import Report
from blendcheck.reports.causes import find_causes


def upgraded(report: Report) -> Report:
    if "causes" in report:
        return report
    report = copy.deepcopy(report)
    for result in report["results"]:
        for found in result["findings"]:
            found.setdefault("rule", result["check"])
            found.setdefault("harm", "wrong-result")
            found.setdefault("left", result["check"] in ("rollback", "failure-modes") and found["severity"] == "fail")
    report["checks"] = list(dict.fromkeys(result["check"] for result in report["results"]))
    report["causes"] = find_causes(report["results"])
    return report
