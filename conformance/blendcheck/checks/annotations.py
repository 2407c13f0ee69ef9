"""A tool's hints are true."""

from blendcheck.checks.rule import Rule
from blendcheck.checks.subject import Subject
from blendcheck.checks.verdict import Verdict
from blendcheck.model.errors import Skip
from blendcheck.model.finding import Finding
from blendcheck.model.removals import removals
from blendcheck.session.observation import Observation

NOT_READ_ONLY = Rule(
    "hint.read-only", "readOnlyHint is true, but the call changes the scene", "change nothing, or drop the hint"
)
DESTRUCTIVE = Rule(
    "hint.destructive", "destructiveHint is false, but the call removes data", "keep the data, or set the hint to true"
)
NOT_IDEMPOTENT = Rule(
    "hint.idempotent",
    "idempotentHint is true, but a second call changes more",
    "make a repeat do nothing, or drop the hint",
)


def check(subject: Subject) -> Verdict:
    tool = subject.tool
    claimed = {"readOnlyHint": tool.hint("readOnly"), "idempotentHint": tool.hint("idempotent")}
    claimed["destructiveHint: false"] = tool.hint("destructive") is False
    if not any(claimed.values()):
        raise Skip("it has no hint that a diff could contradict")
    seen = subject.observe()
    findings = judge(seen)
    if claimed["idempotentHint"] and seen.data_changes and (again := subject.repeat()).data_changes:
        findings.append(NOT_IDEMPOTENT.broken_by(again, changes=again.data_changes))
    return Verdict(findings, f"true: {', '.join(hint for hint, made in claimed.items() if made)}")


def judge(seen: Observation) -> list[Finding]:
    """The hints that one successful call contradicts."""
    findings = []
    if seen.tool.hint("readOnly") and seen.changes:
        findings.append(NOT_READ_ONLY.broken_by(seen, changes=seen.changes))
    if seen.tool.hint("destructive") is False and (removed := removals(seen.data_changes)):
        findings.append(DESTRUCTIVE.broken_by(seen, changes=removed))
    return findings
