"""What a check returns."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from blendcheck.model.finding import Finding
from blendcheck.model.report import Measures


@dataclass
class Verdict:
    findings: list[Finding]
    passed: str = ""  # what was shown, for when there are no findings
    measures: Measures = field(default_factory=Measures)


def failures(findings: Iterable[Finding]) -> list[Finding]:
    return [found for found in findings if found["severity"] == "fail"]


def first_of_each_cause(findings: Iterable[Finding]) -> list[Finding]:
    first: dict[str, Finding] = {}
    for found in findings:
        first.setdefault(found["cause"], found)
    return list(first.values())
