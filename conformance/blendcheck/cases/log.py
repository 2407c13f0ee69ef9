"""Remembers what each case's call did, so that the checks share their calls."""

from collections import defaultdict

from blendcheck.client.tool import Tool
from blendcheck.model.case import Case
from blendcheck.model.errors import Lost, Skip, Untested
from blendcheck.session.observation import Observation
from blendcheck.session.session import Session


class CallLog:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._first: dict[str, dict[str, Observation | Lost]] = defaultdict(dict)  # by tool and case
        self._latest: tuple[Case, Observation] | None = None
        self._repeated: tuple[Case, Observation] | None = None
        self.repeat_changes: dict[str, bool] = {}  # for each tool with a repeated call, whether one changed data

    def has(self, tool: Tool, case: Case) -> bool:
        return case.name in self._first[tool.name]

    def successes(self, tool: Tool) -> list[Observation]:
        """The first calls of the tool's cases that have been made and have succeeded."""
        return [seen for seen in self._first[tool.name].values() if isinstance(seen, Observation) and seen.reply.ok]

    def first(self, tool: Tool, case: Case) -> Observation:
        """The first call of a case. Raises `Untested` if it was refused, and `Lost` if it crashed."""
        calls = self._first[tool.name]
        if case.name not in calls:
            try:
                calls[case.name] = self._session.run(tool, case)
            except Lost as error:
                calls[case.name] = error
        seen = calls[case.name]
        if isinstance(seen, Lost):
            raise seen
        if not seen.reply.ok and case.fails:
            raise Skip(f"it needs the network, which is closed: {seen.reply.summary()}")
        if not seen.reply.ok:
            raise Untested(f"the call was refused: {seen.reply.summary()}")
        return seen

    def again(self, tool: Tool, case: Case) -> Observation:
        """Make the case's call anew, and leave Blender in the state that it leads to."""
        self._latest = case, self._session.run(tool, case)
        return self._latest[1]

    def repeat(self, tool: Tool, case: Case) -> Observation:
        """The case's call made a second time, on top of what the first one did."""
        if not (self._repeated and self._is_usable(self._repeated, tool, case)):
            self._session.run(tool, case)
            seen = self._session.call(tool, case.arguments)
            self._repeated = case, seen
            if seen.reply.ok or not seen.data_changes:
                self.repeat_changes[tool.name] = self.repeat_changes.get(tool.name, False) or bool(seen.data_changes)
        return self._repeated[1]

    def after_first_use(self, case: Case, seen: Observation) -> Observation:
        """The same call, repeated if need be so that one-time set-up is not traced as the tool's work."""
        for entry in ((case, seen), self._latest):
            if entry and entry[1].is_repeat and self._is_usable(entry, seen.tool, case):
                return entry[1]
        return self.again(seen.tool, case)

    def _is_usable(self, entry: tuple[Case, Observation], tool: Tool, case: Case) -> bool:
        made, seen = entry
        return made == case and seen.tool.name == tool.name and self._session.is_current(seen)
