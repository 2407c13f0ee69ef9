"""A tool's hints are true."""

from blendcheck.config import Case
from blendcheck.errors import Skip
from blendcheck.state.change import Change
from blendcheck.study import Study
from blendcheck.tool import Tool
from blendcheck.verdict import Verdict, finding


def check(study: Study, tool: Tool, case: Case) -> Verdict:
    claimed = {"readOnlyHint": tool.hint("readOnly"), "idempotentHint": tool.hint("idempotent")}
    claimed["destructiveHint: false"] = tool.hint("destructive") is False
    if not any(claimed.values()):
        raise Skip("it has no hint that a diff could contradict")
    seen = study.observe(tool, case)
    findings = []
    if claimed["readOnlyHint"] and seen.changes:
        cause = "readOnlyHint is true, but the call changes the scene"
        findings.append(finding(seen, cause, changes=seen.changes, fix="change nothing, or drop the hint"))
    if claimed["destructiveHint: false"] and (removed := _removals(seen.data_changes)):
        cause = "destructiveHint is false, but the call removes data"
        findings.append(finding(seen, cause, changes=removed, fix="keep the data, or set the hint to true"))
    if claimed["idempotentHint"] and seen.data_changes:
        study.lab.run(tool, case)
        again = study.lab.call(tool, case.arguments)
        if again.data_changes:
            cause = "idempotentHint is true, but a second call changes more"
            findings.append(
                finding(again, cause, changes=again.data_changes, fix="make a repeat do nothing, or drop the hint")
            )
    return Verdict(findings, f"true: {', '.join(hint for hint, made in claimed.items() if made)}")


def _removals(changes: list[Change]) -> list[Change]:
    """What is gone, less whatever may only have been renamed."""
    refilled = {change["path"].rpartition("[")[0] for change in changes if change["op"] == "added"}
    return [
        change for change in changes if change["op"] == "removed" and change["path"].rpartition("[")[0] not in refilled
    ]
