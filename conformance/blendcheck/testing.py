"""For a tool author's own tests and checks: the API behind the `blendcheck` fixture, and `register_check`."""

import json
from functools import cached_property
from typing import Any

from blendcheck.cases.cases import Cases
from blendcheck.cases.trials import Trials
from blendcheck.checks import effect, integrity, robustness, side_effects, target
from blendcheck.checks.registry import CheckFunction, register_check
from blendcheck.checks.rule import Rule
from blendcheck.checks.rules import debris, faults, undo
from blendcheck.checks.rules.chain import Chain
from blendcheck.checks.subject import Subject
from blendcheck.checks.verdict import Verdict, failures
from blendcheck.model.case import Case, Command, Mode
from blendcheck.model.change import Change, render
from blendcheck.model.errors import Skip, Untested
from blendcheck.model.jsontree import follow
from blendcheck.model.options import Options
from blendcheck.reports.findings import blocks
from blendcheck.run.jobs import Job
from blendcheck.run.results import result_of
from blendcheck.session.observation import Observation
from blendcheck.session.session import Session

__all__ = ["Call", "Observation", "Rule", "Skip", "Subject", "Untested", "Verdict", "Workbench", "register_check"]


class Workbench:
    """A scene, and the calls made on it so far. It starts with the config's first fixture."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._start = Case(fixture=session.config.default_fixtures()[0])
        self._state: object = None

    def load(self, fixture: str, mode: Mode | None = None) -> None:
        """Open a fresh copy of a fixture, in the mode that it was saved in or in `mode`."""
        self._start = Case(fixture=fixture, mode=mode)
        try:
            self._state = self._session.reset(self._start)
        except Skip as reason:
            raise ValueError(str(reason)) from None

    def call(self, tool: str, arguments: dict[str, Any] | None = None) -> "Call":
        """Call a tool on the scene as the earlier calls left it."""
        as_sent = json.loads(json.dumps(arguments or {}))  # Tuples become lists.
        session, case = self._session, self._start.model_copy(update={"arguments": as_sent})
        if self._state is None or self._state is not session.state:  # An assertion has been replaying calls.
            session.reset(self._start)
        seen = session.call(session.tool(tool), case.arguments)
        self._state = session.state
        if seen.reply.ok:
            setup = [*self._start.setup, Command(command=tool, params=case.arguments)]
            self._start = self._start.model_copy(update={"setup": setup})
        return Call(session, case, seen)

    def chain(self, fixture: str) -> Chain:
        """Start a sequence that judges each of its steps. The `chains` check prints its failures in this form."""
        return Chain(self._session, fixture)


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
