"""Only Blender's main thread touches `bpy`."""

from blendcheck.cases.study import Study
from blendcheck.checks.verdict import Verdict, finding
from blendcheck.client.tool import Tool
from blendcheck.model.case import Case
from blendcheck.model.errors import Skip


def check(study: Study, tool: Tool, case: Case) -> Verdict:
    good = study.observe(tool, case)
    if not good.trace["sites"]:
        raise Skip("none of the add-on's code ran")
    calls = [good, *(trial.seen for trial in study.bad_calls(tool, case) if trial.seen)]
    for seen in calls:
        if seen.trace["offThread"]:
            fix = "queue the work, and run it from a bpy.app.timers callback"
            return Verdict(
                [finding(seen, "bpy is used from another thread", at=seen.trace["offThread"][0], fix=fix)], ""
            )
    return Verdict([], "only the main thread used bpy")
