"""Wherever Blender fails during a call, nothing is left behind."""

from collections.abc import Iterator

from blendcheck.checks.rules import faults
from blendcheck.checks.subject import Subject
from blendcheck.checks.verdict import Verdict
from blendcheck.model.case import Case
from blendcheck.model.errors import Skip
from blendcheck.session.observation import Observation


def check(subject: Subject) -> Verdict:
    if subject.observe().replaced_file:
        raise Skip("it opens another file")
    options = subject.options
    return faults.sweep(subject.session, _paths(subject), exhaustive=options.exhaustive, only=options.fault)


def _paths(subject: Subject) -> Iterator[tuple[Case, Observation]]:
    """The case's undisturbed call, then that of each variant which reaches another operation."""
    log, first = subject.cases.log, subject.observe()
    reached = {point["key"] for point in first.trace["points"]}
    yield subject.case, log.after_first_use(subject.case, first)
    for variant, seen in subject.variants():
        if any(point["key"] not in reached for point in faults.fault_points(seen)):
            reached.update(point["key"] for point in seen.trace["points"])
            yield variant, log.after_first_use(variant, seen)
