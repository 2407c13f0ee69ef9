"""A call changes what its golden says, and nothing else."""

import difflib
import json
import time

from blendcheck.checks.rule import Rule
from blendcheck.checks.rules import goldens
from blendcheck.checks.subject import Subject
from blendcheck.checks.verdict import Verdict
from blendcheck.model.case import GENERATED, Case
from blendcheck.model.change import render
from blendcheck.model.errors import Skip
from blendcheck.session.observation import Observation

DIFFERS = Rule(
    "golden.differs",
    "the change differs from its golden",
    "fix the tool or, if the change is meant, run with --update-snapshots",
)


def check(subject: Subject) -> Verdict:
    seen, case, config = subject.observe(), subject.case, subject.session.config
    lines = _lines(case, seen)
    path = goldens.path_of(config.resolve(config.snapshots), subject.tool.name)
    if subject.options.update_snapshots:
        goldens.write(path, case.name, "\n".join(lines))
        return Verdict([], "golden written")
    golden = goldens.read(path, case.name)
    if golden is None:
        raise Skip("no golden yet: write one with --update-snapshots")
    expected = [line.rstrip() for line in golden.splitlines()]
    if case.name == GENERATED and expected[:1] != lines[:1]:
        raise Skip("its golden is for other generated arguments: pin the case with --save-cases")
    if expected == lines:
        return Verdict([], "same as its golden")
    if len(expected) == len(lines):
        time.sleep(1)  # Time stamps, and the seeds that Blender takes from the clock, change each second.
        again = _lines(case, subject.again())
        if len(again) == len(lines) and all(
            old == new or new != other for old, new, other in zip(expected, lines, again, strict=True)
        ):
            return Verdict([], "same as its golden, but for values that differ on each run")
    difference = "\n".join(difflib.unified_diff(expected, lines, "golden", "this run", lineterm="", n=2))
    return Verdict([DIFFERS.broken_by(seen, detail=difference)])


def _lines(case: Case, seen: Observation) -> list[str]:
    lines = [line.rstrip() for line in (render(seen.changes) if seen.changes else "no change").splitlines()]
    if case.name == GENERATED:  # Another seed or schema gives other arguments, and so another change.
        lines.insert(0, f"call {json.dumps(case.arguments, sort_keys=True)} on {case.fixture}")
    return lines
