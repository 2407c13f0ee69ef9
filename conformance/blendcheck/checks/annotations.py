"""A tool's hints are true."""

import re

from blendcheck.cases.study import Study
from blendcheck.checks.verdict import Verdict, finding
from blendcheck.client.tool import Tool
from blendcheck.model.case import Case
from blendcheck.model.change import OPTIONAL_ATTRIBUTE, Change, shape, show
from blendcheck.model.errors import Skip
from blendcheck.model.jsontree import follow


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
        again = study.session.run_twice(tool, case)
        if again.data_changes:
            cause = "idempotentHint is true, but a second call changes more"
            findings.append(
                finding(again, cause, changes=again.data_changes, fix="make a repeat do nothing, or drop the hint")
            )
    return Verdict(findings, f"true: {', '.join(hint for hint, made in claimed.items() if made)}")


def _removals(changes: list[Change]) -> list[Change]:
    """Datablocks, faces and parts that are gone, less the parts that may only have been renamed."""
    added = [_sort_of(change) for change in changes if change["op"] == "added"]

    def is_loss(change: Change) -> bool:
        if shape(change) == "meshes[].topology":
            return _has_shrunk(change)
        home, _, name = change["path"].rpartition("[")
        if change["op"] != "removed" or (
            home.endswith(".attributes") and OPTIONAL_ATTRIBUTE.fullmatch(name.strip('"]'))
        ):
            return False
        if home.endswith((".objects", ".children")):  # It has only left a collection.
            return False
        return "users" in change or _sort_of(change) not in added

    return list(filter(is_loss, changes))


def _sort_of(change: Change) -> tuple[object, ...]:
    """Where a part is kept, and its type."""
    fields = follow(change["before"] or change["after"], "fields") or {}
    return change["path"].rpartition("[")[0], fields.get(".type"), fields.get(".bl_idname")


def _has_shrunk(change: Change) -> bool:
    """Whether a mesh has fewer vertices, edges or faces, and more of none."""
    before, after = (re.findall(r"\d+", show(side).replace(",", "")) for side in (change["before"], change["after"]))
    return before != after and all(int(old) >= int(new) for old, new in zip(before, after, strict=True))
