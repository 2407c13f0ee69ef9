"""A batch is one all-or-nothing step that does what its commands do one by one."""

import itertools
from collections.abc import Iterator
from typing import Any

from blendcheck.cases import bad_calls, step_refs
from blendcheck.checks.rule import Rule
from blendcheck.checks.rules import debris, undo
from blendcheck.checks.subject import Subject
from blendcheck.checks.verdict import Verdict, failures, first_of_each_cause
from blendcheck.model import jsontree
from blendcheck.model.case import Case
from blendcheck.model.errors import Skip, Untested
from blendcheck.model.finding import Finding
from blendcheck.model.text import count
from blendcheck.session.compare import contrast
from blendcheck.session.observation import Observation
from blendcheck.session.session import Session

Commands = list[dict[str, Any]]
_FIX = "run each command as a single call would; $step is the ref whose key is the parameter, else the first ref"
DIFFERS = Rule("batch.differs", "the batch differs from its commands made one by one", _FIX)
WRONG_STEP = Rule("batch.wrong-step-ref", "$step is resolved wrongly", _FIX)
SWALLOWED = Rule(
    "batch.swallowed", "the batch reports success although a step fails", "stop at the first failure, and roll back"
)


def check(subject: Subject) -> Verdict:
    session, tool, case = subject.session, subject.tool, subject.case
    commands: Any = case.arguments.get("commands")
    if not (tool.is_batch and commands):
        raise Skip("it is not a batch")
    singles = step_refs.run_singly(session, case, commands)
    literal = [{"command": seen.tool.name, "params": seen.arguments} for seen in singles]

    def run(variant: Commands) -> Observation:
        session.reset(case)
        return session.call(tool, case.arguments | {"commands": variant})

    def compared(seen: Observation, rule: Rule) -> Iterator[Finding]:
        if not seen.reply.ok:
            yield rule.broken_by(seen, f"{rule.cause}: {seen.reply.summary()}")
        elif different := contrast(
            session,
            singles[-1],
            seen,
            repeat_control=lambda: step_refs.run_singly(session, case, commands)[-1],
            repeat_other=lambda: run(seen.arguments["commands"]),
        ):
            yield rule.broken_by(seen, changes=different)

    plain = run(literal)
    if not plain.reply.ok:
        subject.observe()  # If the case's own call is refused too, there is nothing to test.
    undo_failures = failures(undo.examine(session, plain)) if plain.reply.ok else []
    findings = list(compared(plain, DIFFERS))
    if not findings:
        findings += undo_failures
        for variant in (commands, *_with_step_refs(literal, singles)):
            findings += compared(run(variant), WRONG_STEP)
    for position, failing in _failing_at_each_position(session, case, singles):
        seen = run([*literal[:position], failing, *literal[position + 1 :]])
        found = SWALLOWED.broken_by(seen, changes=seen.changes) if seen.reply.ok else debris.left_by(session, seen)
        if found:
            findings.append(found | {"origin": "bad-input", "title": f"when step {position} fails, {found['title']}"})
    return Verdict(first_of_each_cause(findings), f"one all-or-nothing step, equal to {count(len(singles), 'call')}")


def _with_step_refs(literal: Commands, singles: list[Observation]) -> Iterator[Commands]:
    """The same batch with `$step` wherever it can stand for a name: bare or with `ref`, to the last or first step."""
    for bare, position in itertools.product((True, False), (-1, 0)):
        variant = literal
        for path, name in jsontree.strings(literal):
            if path[1] != "params":
                continue
            if options := _standing_for(name, jsontree.key_of(path), singles[: int(path[0])], bare):
                variant = jsontree.replaced(variant, path, options[position])
        if variant != literal:
            yield variant


def _standing_for(name: str, key: str, earlier: list[Observation], bare: bool) -> list[dict[str, Any]]:
    """Each `$step` that gives `name` under `key`, either bare or with `ref`."""
    plain = [{"$step": number} for number, seen in enumerate(earlier) if seen.reply.refs]
    plain = [option for option in plain if step_refs.resolve(option, earlier, key) == name]
    picking: list[dict[str, Any]] = [
        {"$step": number, "ref": ref}
        for number, seen in enumerate(earlier)
        for ref, value in seen.reply.refs.items()
        if value == name
    ]
    if bare:
        return plain
    needing_ref = [option for option in picking if {"$step": option["$step"]} not in plain]
    return needing_ref or picking


def _failing_at_each_position(
    session: Session, case: Case, singles: list[Observation]
) -> Iterator[tuple[int, dict[str, Any]]]:
    """For each position, a command that passes its schema but is refused there."""
    literal = [{"command": seen.tool.name, "params": seen.arguments} for seen in singles]
    for position in range(len(singles)):
        nearest = sorted(range(len(singles)), key=lambda other: abs(other - position))
        candidates = (
            {"command": singles[other].tool.name, "params": bad.case.arguments}
            for other in nearest
            for bad in bad_calls.derive(case, singles[other])
            if bad.fits_schema and bad.sort in ("unknown", "clash")
        )
        refused = (command for command in candidates if _is_refused(session, case, [*literal[:position], command]))
        yield position, next(refused, {"command": bad_calls.ABSENT, "params": {}})


def _is_refused(session: Session, case: Case, commands: Commands) -> bool:
    try:
        step_refs.run_singly(session, case, commands)
    except Untested:
        return True
    return False
