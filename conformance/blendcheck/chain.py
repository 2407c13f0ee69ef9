"""A sequence of calls, faults, undos and redos, judged step by step."""

from typing import Any

from blendcheck import debris
from blendcheck.checks import refs_resolve, rollback, undo_step
from blendcheck.config import Case
from blendcheck.errors import Lost
from blendcheck.lab import Lab
from blendcheck.observation import Observation, State, data_only
from blendcheck.report import Finding
from blendcheck.verdict import finding, loss, place


class Broken(AssertionError):
    """A step broke a rule. `script` is Python that replays the chain."""

    def __init__(self, tool: str, found: Finding, script: list[str]) -> None:
        super().__init__(f"{tool}: {found['title']}")
        self.tool, self.finding, self.script = tool, found, script


class Chain:
    """Each method raises `Broken` if the server breaks the contract."""

    def __init__(self, lab: Lab, fixture: str) -> None:
        self._lab = lab
        self.script = [f"chain = blendcheck.chain({fixture!r})"]
        self._states: dict[str, State] = {}  # what each undo step must bring back
        self._calls: dict[str, Observation] = {}  # and the call that pushed it
        self._states[self._top(lab.reset(Case(fixture=fixture)))] = lab.state

    def call(self, tool: str, arguments: dict[str, Any], fault: int | None = None) -> Observation:
        """Call a tool. With `fault`, call it, undo that, and call it again with that fault point failing."""
        self.script.append(f"chain.call({tool!r}, {arguments!r}{'' if fault is None else f', fault={fault}'})")
        seen = self._call(tool, arguments, None)
        if fault is not None and seen.reply.ok and seen.steps_added and (points := rollback.fault_points(seen)):
            self._move("undo")
            seen = self._call(tool, arguments, points[(fault - 1) % len(points)])
        return seen

    def undo(self) -> None:
        self.script.append("chain.undo()")
        self._move("undo")

    def redo(self) -> None:
        self.script.append("chain.redo()")
        self._move("redo")

    def _call(self, tool: str, arguments: dict[str, Any], fault: Any) -> Observation:
        lab = self._lab
        try:
            seen = lab.call(lab.tool(tool), arguments, fault)
            if seen.reply.ok:
                found = next(
                    iter(
                        [
                            *undo_step.miscounted(lab, seen, seen.tool.seems_read_only),
                            *(() if fault else refs_resolve.judge(seen)),
                        ]
                    ),
                    None,
                )
            else:
                found = debris.left_by(lab, seen)
        except Lost as error:
            found = loss(error)
        if found:
            if fault:
                found["origin"] = "injected-fault"
                found |= place(fault)
            raise Broken(tool, found, self.script)
        if seen.steps_added:
            self._states[self._top(seen.after)], self._calls[self._top(seen.after)] = seen.after, seen
        return seen

    def _move(self, direction: str) -> None:
        lab = self._lab
        left = self._top(lab.state)
        if lab.move(direction) and (expected := self._states.get(self._top(lab.state))):
            wrong = data_only(undo_step.undoable(lab.diff(expected, lab.state)))
            seen = self._calls.get(left if direction == "undo" else self._top(lab.state))
            if wrong and seen:
                cause = f"{direction} does not give the state {'before' if direction == 'undo' else 'after'}"
                found = finding(seen, cause, changes=wrong, fix="push once, in object mode, after the last change")
                raise Broken(seen.tool.name, found, self.script)

    @staticmethod
    def _top(state: State) -> str:
        return state.history["applied"][-1]["id"] if state.history["applied"] else ""
