"""A sequence of calls, faults, undos and redos, judged step by step."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from blendcheck.checks.rule import crash, put_at
from blendcheck.checks.rules import debris, faults, refs, undo
from blendcheck.model.case import Case
from blendcheck.model.errors import Lost
from blendcheck.model.finding import Finding
from blendcheck.model.requests.history import Direction
from blendcheck.model.trace import Point
from blendcheck.session import history
from blendcheck.session.observation import Observation, State, data_only
from blendcheck.session.session import Session


class ChainStep(NamedTuple):
    action: str  # "undo", "redo", or "call" with the rest
    tool: str = ""
    arguments: dict[str, Any] | None = None
    fault: int | None = None

    def __str__(self) -> str:
        call = f"{self.tool!r}, {self.arguments!r}{f', fault={self.fault}' if self.fault else ''}"
        return f"chain.{self.action}({call if self.tool else ''})"


class Broken(AssertionError):
    """The chain's last step broke a rule."""

    def __init__(self, tool: str, found: Finding, chain: "Chain") -> None:
        super().__init__(f"{tool}: {found['title']}")
        self.tool, self.finding, self.fixture, self.steps = tool, found, chain.fixture, chain.steps

    def replay(self) -> str:
        """A pytest test that fails in the same way."""
        lines = [f"chain = blendcheck.chain({self.fixture!r})", *map(str, self.steps)]
        return "\n    ".join(["def test_replay(blendcheck):", *lines])


class Chain:
    """Each method raises `Broken` if the server breaks the contract."""

    def __init__(self, session: Session, fixture: str) -> None:
        self.fixture = fixture
        self.steps: list[ChainStep] = []
        self._lab = session
        start = session.reset(Case(fixture=fixture), reload=True)
        self._states = {self._top(start): start}  # what each undo step must bring back
        self._calls: dict[str, Observation] = {}  # and the call that pushed it

    def call(self, tool: str, arguments: dict[str, Any], fault: int | None = None) -> Observation:
        """Call a tool. With `fault`, call it, undo that, and call it again with that fault point failing."""
        self.steps.append(ChainStep("call", tool, arguments, fault))
        seen = self._call(tool, arguments, None)
        if fault and seen.reply.ok and seen.steps_added and (points := faults.fault_points(seen)):
            self._move("undo")
            seen = self._call(tool, arguments, points[(fault - 1) % len(points)])
        return seen

    def undo(self) -> None:
        self.steps.append(ChainStep("undo"))
        self._move("undo")

    def redo(self) -> None:
        self.steps.append(ChainStep("redo"))
        self._move("redo")

    def _call(self, tool: str, arguments: dict[str, Any], fault: Point | None) -> Observation:
        session = self._lab
        try:
            seen = session.call(session.tool(tool), arguments, fault)
            if seen.reply.ok:
                read_only = seen.tool.seems_read_only and undo.only_pushes(seen)
                found = undo.count_steps(session, seen, read_only=read_only)
                if not (found or fault):
                    found = next(refs.judge(seen), None)
            else:
                found = debris.left_by(session, seen)
        except Lost as error:
            found = crash(error)
        if found:
            if fault:
                found["origin"] = "injected-fault"
                put_at(found, fault)
            raise Broken(tool, found, self)
        if seen.steps_added:
            self._states[self._top(seen.after)], self._calls[self._top(seen.after)] = seen.after, seen
        return seen

    def _move(self, direction: Direction) -> None:
        try:
            self._press(direction)
        except Lost as error:
            if not (called := [step for step in self.steps if step.tool]):
                raise
            error.call = {"tool": called[-1].tool, "arguments": called[-1].arguments or {}}
            raise Broken(called[-1].tool, crash(error), self) from None

    def _press(self, direction: Direction) -> None:
        session = self._lab
        left = self._top(session.state)
        if session.move(direction) and (expected := self._states.get(self._top(session.state))):
            wrong = data_only((history.left_by_undo if direction == "undo" else history.unrestored)(session, expected))
            seen = self._calls.get(left if direction == "undo" else self._top(session.state))
            if wrong and seen:
                found = (undo.NOT_UNDONE if direction == "undo" else undo.NOT_REDONE).broken_by(seen, changes=wrong)
                raise Broken(seen.tool.name, found, self)

    @staticmethod
    def _top(state: State) -> str:
        return state.history["applied"][-1]["id"] if state.history["applied"] else ""


def shrink(session: Session, broken: Broken) -> Broken:
    """The same failure, in a chain from which no step, pair of steps or fault can be dropped.

    It edits the concrete steps. Hypothesis's own shrinker edits its choices, which takes thousands of calls.
    """
    for steps in _simpler(broken.steps):
        chain = Chain(session, broken.fixture)
        try:
            for action, tool, arguments, fault in steps:
                getattr(chain, action)(*((tool, arguments, fault) if tool else ()))
        except Broken as again:
            if (again.tool, again.finding["rule"]) == (broken.tool, broken.finding["rule"]):
                return shrink(session, again)
    return broken


def _simpler(steps: list[ChainStep]) -> Iterator[list[ChainStep]]:
    for size in sorted({len(steps) // 2, len(steps) // 4, 2, 1} - {0}, reverse=True):
        for start in range(0, len(steps) - size, size if size > 2 else 1):
            yield steps[:start] + steps[start + size :]
    for index, step in enumerate(steps):
        if step.fault:
            yield [*steps[:index], step._replace(fault=None), *steps[index + 1 :]]
