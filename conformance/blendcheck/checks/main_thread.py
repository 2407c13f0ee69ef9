"""Only Blender's main thread touches `bpy`."""

from blendcheck.checks.rule import Rule
from blendcheck.checks.subject import Subject
from blendcheck.checks.verdict import Verdict
from blendcheck.model.errors import Skip, Untested

OFF_THREAD = Rule(
    "thread.not-main",
    "bpy is used from another thread",
    "queue the work, and run it from a bpy.app.timers callback",
    "crash",
)


def check(subject: Subject) -> Verdict:
    good = subject.observe()
    if not (good.trace["sites"] or good.changes):
        raise Skip("it answers without Blender")
    for seen in (good, *(trial.seen for trial in subject.derived_calls() if trial.seen)):
        if seen.trace["offThread"]:
            return Verdict([OFF_THREAD.broken_by(seen, at=seen.trace["offThread"][0])])
    if good.changes and not good.trace["points"]:
        raise Untested("its changes are made by code that cannot be traced")
    return Verdict([], "only the main thread used bpy")
