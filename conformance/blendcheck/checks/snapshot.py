"""A call changes what its golden says, and nothing else."""

import difflib
import time

from blendcheck.checks.rule import Rule
from blendcheck.checks.rules import goldens
from blendcheck.checks.rules.goldens import Golden
from blendcheck.checks.subject import Subject
from blendcheck.checks.verdict import Verdict
from blendcheck.model import jsontree
from blendcheck.model.case import GENERATED, Case
from blendcheck.model.change import Change
from blendcheck.model.config import Config
from blendcheck.model.errors import Skip, Untested
from blendcheck.session.observation import Observation

DIFFERS = Rule(
    "golden.differs",
    "the change differs from its golden",
    "fix the tool or, if the change is meant, run with --update-snapshots",
)


def check(subject: Subject) -> Verdict:
    seen, case, config = subject.observe(), subject.case, subject.session.config
    path = goldens.path_of(config.resolve(config.snapshots), subject.tool.name)
    if subject.options.update_snapshots:
        again = _a_second_later(subject, case) if seen.changes else seen
        goldens.write(
            path,
            case.name,
            Golden.of(_portable(subject, seen), _portable(subject, again), case if case.name == GENERATED else None),
        )
        return Verdict([], "golden written")
    golden = goldens.read(path, case.name) or _golden_of_the_whole_tool(subject)
    if golden is None:
        raise _why_no_golden(config, path.name)
    if golden.case and golden.case != case.model_copy(update={"name": ""}):  # Another seed generates another call.
        case = golden.case
        seen = subject.session.run(subject.tool, case)
    expected, lines = golden.beside(_portable(subject, seen))
    if expected != lines and golden.version == 1:
        expected, lines = golden.beside(_portable(subject, seen), _portable(subject, _a_second_later(subject, case)))
    if expected == lines:
        return Verdict([], "same as its golden")
    difference = "\n".join(difflib.unified_diff(expected, lines, "golden", "this run", lineterm="", n=2))
    return Verdict([DIFFERS.broken_by(seen, detail=difference)])


def _portable(subject: Subject, seen: Observation) -> list[Change]:
    """The changes, with each path into the scratch folder written the same way in every run and on every system."""
    sandbox, changes = subject.session.host.sandbox, seen.changes
    for path, text in jsontree.strings(changes):
        for folder, placeholder in ((sandbox.work, "{tmp}"), (sandbox.root, "{tmp}/..")):
            if folder.as_posix() in (portable := text.replace("\\", "/")):
                changes = jsontree.replaced(changes, path, portable.replace(folder.as_posix(), placeholder))
                break
    return changes


def _golden_of_the_whole_tool(subject: Subject) -> Golden | None:
    """One that was written for this operation, but under the name of the tool that it belongs to."""
    tool, config = subject.tool, subject.session.config
    if not tool.whole:
        return None
    golden = goldens.read(goldens.path_of(config.resolve(config.snapshots), tool.whole.name), subject.case.name)
    return golden if golden and golden.case and tool.choice in golden.case.arguments.values() else None


def _a_second_later(subject: Subject, case: Case) -> Observation:
    """Time stamps, and the seeds that Blender takes from the clock, change with each second."""
    time.sleep(1 - time.time() % 1)
    return subject.session.run(subject.tool, case)


def _why_no_golden(config: Config, file_name: str) -> Skip | Untested:
    """A project without goldens is fine. One whose goldens are not where the config says is not."""
    folder = config.resolve(config.snapshots)
    if not any(folder.glob("*.ambr")):
        if stray := next((path for path in config.root.glob("*/*.ambr") if path.name == file_name), None):
            return Untested(f"there are no goldens in {folder}, but there is {stray}: set `snapshots` to that folder")
        if "snapshots" in config.model_fields_set:
            return Untested(f"there are no goldens in {folder}: correct `snapshots`, or run with --update-snapshots")
    return Skip("no golden yet: write one with --update-snapshots")
