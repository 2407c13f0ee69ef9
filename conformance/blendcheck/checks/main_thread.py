"""Only Blender's main thread touches `bpy`."""

from blendcheck.checks.rule import Rule
from blendcheck.checks.subject import Subject
from blendcheck.checks.verdict import Verdict
from blendcheck.model.errors import Skip

OFF_THREAD = Rule(
    "thread.not-main",
    "bpy is used from another thread",
    "queue the work, and run it from a bpy.app.timers callback",
    "crash",
)


def check(subject: Subject) -> Verdict:
    good = subject.observe()
    if not good.trace["sites"]:
        raise Skip("none of the add-on's code ran")
    for seen in (good, *(trial.seen for trial in subject.derived_calls() if trial.seen)):
        if seen.trace["offThread"]:
            return Verdict([OFF_THREAD.broken_by(seen, at=seen.trace["offThread"][0])])
    return Verdict([], "only the main thread used bpy")
