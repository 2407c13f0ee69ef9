"""Wherever Blender fails during a call, nothing is left behind."""

from collections.abc import Iterator
from typing import Any

from blendcheck.checks.rules import faults
from blendcheck.checks.subject import Subject
from blendcheck.checks.verdict import Verdict
from blendcheck.client import schemas
from blendcheck.model import jsontree
from blendcheck.model.case import Case, Command
from blendcheck.model.change import shape
from blendcheck.model.errors import Skip, Untested
from blendcheck.session.observation import Observation


def check(subject: Subject) -> Verdict:
    if subject.observe().replaced_file:
        raise Skip("it opens another file")
    if subject.observe().is_only_for_the_interface:
        raise Skip("it changes only the interface, which is no part of the scene")
    options = subject.options
    verdict = faults.sweep(subject.session, _paths(subject), exhaustive=options.exhaustive, only=options.fault)
    if not verdict.measures["points"]:
        raise Skip("its only operations are its commit, which nothing could reverse")
    return verdict


def _paths(subject: Subject) -> Iterator[faults.Path]:
    """The case's call, then each variant that reaches another operation, then the call repeated if that differs."""
    case, log = subject.case, subject.cases.log
    first = log.after_first_use(case, subject.observe())
    if not first.reply.ok:
        raise Untested(f"the call was refused when it was made again: {first.reply.summary()}")
    reached = _keys(subject.observe()) | _keys(first)
    yield case, first
    for variant, seen in subject.variants():
        if _keys(seen) - reached:
            reached |= _keys(seen)
            yield variant, log.after_first_use(variant, seen)
    if (first.data_changes or first.files) and not subject.walks_the_history:
        again = subject.repeat()
        if again.reply.ok and (_keys(again) - reached or _overwrites(first, again)):
            yield _on_top_of_other_numbers(subject) or (_after(subject, case.arguments), again)


def _on_top_of_other_numbers(subject: Subject) -> faults.Path | None:
    """A value that is overwritten with itself needs no restoring, so the earlier call gets other numbers if it can."""
    arguments = subject.case.arguments
    for path, value in jsontree.walk(arguments):
        if isinstance(value, float) or (type(value) is int and path and isinstance(path[-1], int)):
            arguments = jsontree.replaced(arguments, path, value / 2)  # A lone integer is often a frame or an index.
    if arguments == subject.case.arguments or schemas.violation(subject.tool.schema, arguments):
        return None
    case = _after(subject, arguments)
    try:
        seen = subject.session.run(subject.tool, case)
    except Untested:  # The earlier call was refused.
        return None
    return (case, seen) if seen.reply.ok else None


def _after(subject: Subject, arguments: dict[str, Any]) -> Case:
    """The subject's case, made after a call of the same tool."""
    setup = [*subject.case.setup, Command(command=subject.tool.name, params=arguments)]
    return subject.case.model_copy(update={"setup": setup})


def _keys(seen: Observation) -> set[str]:
    return {point["key"] for point in (*faults.fault_points(seen), *faults.points_after_the_push(seen))}


def _overwrites(first: Observation, again: Observation) -> bool:
    """Whether the first call adds something that the second finds there and does not add again."""

    def added(seen: Observation) -> set[str]:
        return {shape(change) for change in (*seen.data_changes, *seen.files) if change["op"] == "added"}

    return bool(added(first) - added(again))
