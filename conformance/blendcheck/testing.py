"""For a tool author's own tests and checks: the API behind the `blendcheck` fixture, and `register_check`."""

import json
import os
from functools import cached_property
from typing import TYPE_CHECKING, Any

from blendcheck.cases import operations
from blendcheck.cases.cases import Cases
from blendcheck.cases.trials import Trials
from blendcheck.checks import effect, integrity, robustness, side_effects, target
from blendcheck.checks.registry import CheckFunction, register_check
from blendcheck.checks.rule import Rule
from blendcheck.checks.rules import debris, faults, undo
from blendcheck.checks.rules.chain import Chain
from blendcheck.checks.subject import Subject
from blendcheck.checks.verdict import Verdict, failures
from blendcheck.client.tool import Tool
from blendcheck.model.case import Case, Command, Mode
from blendcheck.model.change import Change, render
from blendcheck.model.errors import Skip, Untested
from blendcheck.model.jsontree import follow
from blendcheck.model.options import Options
from blendcheck.model.requests import Answer, Request, scripts
from blendcheck.reports.findings import blocks
from blendcheck.run.jobs import Job
from blendcheck.run.results import result_of
from blendcheck.session.blender import ProbeError
from blendcheck.session.edits import Edit
from blendcheck.session.observation import Observation
from blendcheck.session.session import Session

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

__all__ = ["Call", "Observation", "Rule", "Skip", "Subject", "Untested", "Verdict", "Workbench", "register_check"]


class Workbench:
    """A scene, and the calls made on it so far. It starts with the config's first fixture."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._is_split = False
        self.blender_version: str = session.host.blender_version
        self.forget()

    def forget(self) -> None:
        """Go back to the first fixture. The plugin does so after each test."""
        self._start = Case(fixture=self._session.config.default_fixtures()[0])
        self._state: object = None

    def load(self, fixture: str | os.PathLike[str], mode: Mode | None = None) -> None:
        """Open a fresh copy of a fixture or of any .blend file, in the mode that it was saved in or in `mode`."""
        name = os.fspath(fixture)
        if name not in self._session.fixtures and name.lower().endswith(".blend"):
            path = self._session.config.resolve(name)
            if not path.is_file():
                raise FileNotFoundError(f"there is no file {path}")
            name = str(path)
            self._session.fixtures[name] = path
        self._start = Case(fixture=name, mode=mode)
        try:
            self._state = self._session.reset(self._start)
        except Skip as reason:
            raise ValueError(str(reason)) from None

    def build(self, script: str) -> None:
        """Start from the scene that a script makes of an empty one."""
        self.load("empty")
        self.edit(script)

    def edit(self, script: str, *, push: bool = True) -> None:
        """Change the scene as an artist would. Without `push`, no undo step holds the edit."""
        self._catch_up()
        self._state = None
        self._in_blender(scripts.Run(script, push))
        self._state = self._session.refresh()
        self._remember(Edit(source=script, push=push))

    def read(self, expression: str) -> Any:
        """The value of a Python expression in Blender, as plain data."""
        self._catch_up()
        return self._in_blender(scripts.Read(expression))

    def arguments(self, tool: str) -> "SearchStrategy[dict[str, Any]]":
        """A Hypothesis strategy for valid arguments, whose names are of things in the present scene."""
        from blendcheck.cases.strategies import valid_arguments

        found = self._tool(tool)
        self._catch_up()
        return valid_arguments(found, self._session.state.entities)

    def call(self, tool: str, arguments: dict[str, Any] | None = None) -> "Call":
        """Call a tool on the scene as the earlier calls left it."""
        as_sent = json.loads(json.dumps(arguments or {}))  # Tuples become lists.
        session, found = self._session, self._tool(tool)
        case = self._start.model_copy(update={"arguments": as_sent})
        self._catch_up()
        seen = session.call(found, case.arguments)
        self._state = session.state
        if seen.reply.ok:
            self._remember(Command(command=tool, params=case.arguments))
        return Call(session, case, seen)

    def chain(self, fixture: str) -> Chain:
        """Start a sequence that judges each of its steps. The `chains` check prints its failures in this form."""
        self._split()
        return Chain(self._session, fixture)

    def _tool(self, name: str) -> Tool:
        if name not in self._session.tools:
            self._split()
        return self._session.tool(name)

    def _split(self) -> None:
        """Finding the operations can take many calls, so it waits until one may be asked for."""
        if not self._is_split:
            self._is_split, self._state = True, None
            operations.split(self._session)

    def _catch_up(self) -> None:
        """Bring the scene back if an assertion has been replaying calls."""
        if self._state is None or self._state is not self._session.state:
            self._state = self._session.reset(self._start)

    def _remember(self, step: Command) -> None:
        self._start = self._start.model_copy(update={"setup": [*self._start.setup, step]})

    def _in_blender(self, request: Request[Answer]) -> Answer:
        __tracebackhide__ = True
        try:
            return self._session.ask(request)
        except ProbeError as error:
            raise RuntimeError(f"in Blender: {error}") from None


class Call:
    """A call that has been made. Each assertion makes it again, from the same start."""

    def __init__(self, session: Session, case: Case, seen: Observation) -> None:
        self._session, self._case, self._seen = session, case, seen
        self.ok: bool = seen.reply.ok
        self.error_code: str | None = seen.reply.code
        self.refs: dict[str, Any] = seen.reply.refs
        self.data: Any = follow(seen.reply.body, "data")
        self.reply: Any = seen.reply.text if seen.reply.body is None else seen.reply.body
        self.changes: list[Change] = seen.changes
        self.diff: str = render(seen.changes)

    def __repr__(self) -> str:
        return f"<{self._seen.tool.name}: {self._seen.reply.summary()}>"

    def assert_one_undo_step(self) -> None:
        """It added one step, undo gives the state before, and redo the state after."""
        __tracebackhide__ = True
        seen = self._again(ok=True)
        self._raise("undo-step", Verdict(undo.examine(self._session, seen)))
        if not seen.steps_added:
            raise AssertionError(f"{self!r} changed nothing and added no undo step")

    def assert_rolls_back(self) -> int:
        """A fault at any of its Blender operations leaves nothing behind. Returns how many were tried."""
        __tracebackhide__ = True
        try:
            verdict = faults.sweep(self._session, [(self._case, self._again(ok=True))], exhaustive=True)
        except Skip as reason:
            raise AssertionError(f"no fault could be injected into {self!r}: {reason}") from None
        self._raise("rollback", verdict)
        return len(verdict.measures["points"])

    def assert_refused(self, code: str | None = None) -> None:
        """It failed, with `code` if one is given, and left nothing behind."""
        __tracebackhide__ = True
        left = debris.left_by(self._session, self._again(ok=False))
        self._raise("failure-modes", Verdict([left] if left else []))
        if code and self.error_code != code:
            raise AssertionError(f"expected {code}, got {self!r}")

    def assert_takes_effect(self, *, strict: bool = False) -> None:
        """It does what its arguments ask whenever it reports success. With `strict`, a warning fails too."""
        __tracebackhide__ = True
        self._hold_to("effect", effect.check, strict)

    def assert_hits_target(self, *, strict: bool = False) -> None:
        """It changes what it names, whatever is selected."""
        __tracebackhide__ = True
        self._hold_to("target", target.check, strict)

    def assert_no_side_effects(self, *, strict: bool = False) -> None:
        """It leaves the artist's settings and other add-ons' handlers alone, and no orphan behind."""
        __tracebackhide__ = True
        self._hold_to("side-effects", side_effects.check, strict)

    def assert_keeps_integrity(self, *, strict: bool = False) -> None:
        """It leaves no dangling reference, and its work survives saving and reopening."""
        __tracebackhide__ = True
        self._hold_to("integrity", integrity.check, strict)

    def assert_robust(self, *, strict: bool = False) -> None:
        """It works in other scenes, after an undo or a load, and with long and non-ASCII text."""
        __tracebackhide__ = True
        self._hold_to("robustness", robustness.check, strict)

    @cached_property
    def _subject(self) -> Subject:
        cases = Cases(self._session, seed=0)
        trials = Trials(self._session, cases, seed=0)
        return Subject(self._seen.tool, self._case, Options(), self._session, cases, trials)

    def _hold_to(self, id: str, check: CheckFunction, strict: bool) -> None:
        __tracebackhide__ = True
        if not self.ok:
            raise AssertionError(f"expected a success, got {self!r}")
        try:
            verdict = check(self._subject)
        except (Skip, Untested) as reason:
            raise AssertionError(f"`{id}` has nothing to judge in {self!r}: {reason}") from None
        self._raise(id, verdict, strict)

    def _again(self, ok: bool) -> Observation:
        __tracebackhide__ = True
        if self.ok != ok:
            raise AssertionError(f"expected a {'success' if ok else 'refusal'}, got {self!r}")
        return self._session.run(self._seen.tool, self._case)

    def _raise(self, check: str, verdict: Verdict, strict: bool = False) -> None:
        __tracebackhide__ = True
        if failed := verdict.findings if strict else failures(verdict.findings):
            job = Job(self._seen.tool.name, check, self._case.fixture)
            raise AssertionError("\n".join(blocks([result_of(job, Verdict(failed, measures=verdict.measures), 0)])))
