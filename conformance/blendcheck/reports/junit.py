"""A report as JUnit XML: a suite for each tool of a `check` run, or one suite of tools for `score`."""

from collections import defaultdict
from typing import cast
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from blendcheck.model.report import PROBLEMS, Report, Result
from blendcheck.model.text import clip, printable
from blendcheck.reports import findings, score_terminal
from blendcheck.reports.upgrade import upgraded
from blendcheck.scoring.report import ScoreReport, summary_of

_OUTCOMES = {"fail": "failure", "untested": "failure", "error": "error", "skip": "skipped", "known": "skipped"}


def render(report: Report | ScoreReport) -> str:
    root = Element("testsuites", name="blendcheck")
    if "results" in report:
        _add_results(root, upgraded(cast(Report, report))["results"])
    else:
        _add_scores(root, report)
    for element in (root, *root):
        for attribute, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error"), ("skipped",) * 2):
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def _add(parent: Element, tag: str, text: str = "", **attributes: str) -> Element:
    """XML 1.0 has no way to hold most control characters, so they are spelled out."""
    element = SubElement(parent, tag, {name: printable(value) for name, value in attributes.items()})
    element.text = "\n".join(map(printable, text.split("\n")))
    return element


def _add_results(root: Element, results: list[Result]) -> None:
    by_tool: dict[str, list[Result]] = defaultdict(list)
    for result in results:
        by_tool[result["tool"]].append(result)
    for tool, own in by_tool.items():
        suite = _add(root, "testsuite", name=tool, time=f"{sum(result['seconds'] for result in own):.3f}")
        for result in own:
            status = result["status"]
            name = f"{result['check']}[{result['case']}]" if result["case"] else result["check"]
            case = _add(suite, "testcase", classname=tool, name=name, time=f"{result['seconds']:.3f}")
            story = "\n\n".join(findings.blocks([result])) if status in PROBLEMS else ""
            message = clip(result["message"].partition("\n")[0], 500)
            if _OUTCOMES.get(status) == "skipped":
                _add(case, "skipped", message=f"known: {message}" if status == "known" else message)
            elif status in _OUTCOMES:
                _add(case, _OUTCOMES[status], story, type=status, message=message)
            elif story:
                _add(case, "system-out", story)


def _add_scores(root: Element, report: ScoreReport) -> None:
    server = report["server"]
    suite = _add(root, "testsuite", name=server["name"])
    stories = [(tool["name"], tool["shortfall"], "\n".join(score_terminal.explain(tool))) for tool in report["tools"]]
    for name, shortfall, story in [("(server)", server["shortfall"], summary_of(server)), *stories]:
        case = _add(suite, "testcase", classname="score", name=name)
        if shortfall:
            _add(case, "failure", story, type="score", message=shortfall)
        else:
            _add(case, "system-out", story)
