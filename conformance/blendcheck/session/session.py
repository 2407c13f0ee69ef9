"""Puts Blender in a start state, calls a tool, and records what changed."""

import contextlib
from typing import Any

from blendcheck.client.tool import Tool
from blendcheck.model import jsontree
from blendcheck.model.case import Case, Command
from blendcheck.model.change import Change
from blendcheck.model.config import Config
from blendcheck.model.errors import CannotRun, Lost, Skip, Untested
from blendcheck.model.requests import Answer, Request, addon, faults, history, modals, scene, scripts
from blendcheck.model.text import suggest
from blendcheck.model.trace import Point, Source
from blendcheck.session import earlier, named_files
from blendcheck.session.catalog import list_tools
from blendcheck.session.coverage import Coverage
from blendcheck.session.edits import Edit
from blendcheck.session.files import Files
from blendcheck.session.host import Host
from blendcheck.session.launch import Launch
from blendcheck.session.observation import Observation, State
from blendcheck.session.outcomes import Outcomes
from blendcheck.session.pacing import patiently


class Session:
    """One server and its Blender. After a crash or a hang, the next `reset` starts both anew."""

    state: State  # the present one

    def __init__(self, config: Config, host: Host | None = None) -> None:
        self.config = config
        self.calls = 0
        self.coverage = Coverage()
        self.fixtures = config.fixtures()
        self._outcomes = Outcomes()
        self._start: object = None  # which start state Blender is in, as long as nothing has changed it
        self._late_crash: Lost | None = None  # one that showed only when the next file was opened
        host = host or Host(config)
        try:
            self.tools = list_tools(host)
            self._launch = Launch(host, self.tools.values(), number=0)
        except BaseException:
            host.close()
            raise

    @property
    def host(self) -> Host:
        return self._launch.host

    @property
    def files(self) -> Files:
        return self._launch.files

    def close(self) -> None:
        self.host.close()

    def tool(self, name: str) -> Tool:
        """A tool that is checked as its several operations can still be called by its own name."""
        if name in self.tools:
            return self.tools[name]
        for operation in self.tools.values():
            if operation.whole and operation.whole.name == name:
                return operation.whole
        raise CannotRun(f"the server has no tool {name!r}; {suggest(name, self.tools)}")

    def reset(self, case: Case, *, stay_out: bool = False, reload: bool = False) -> State:
        """Go to the case's start: its fixture, set-up calls and mode.

        `stay_out` selects as for the mode, but stays in object mode. The file is not opened again if nothing has
        changed since the last time, unless `reload` is set.
        """
        names = [text for _, text in jsontree.strings(case.arguments)] if case.mode else []
        start = (case.fixture, case.mode, case.setup, names, stay_out)
        if self._launch.is_lost:
            self._restart()
        if self.files.restore() or reload or start != self._start:
            self._start = None
            self._load(case.fixture, look=not (case.setup or case.mode))
            for command in case.setup:
                self._set_up(command)
            if case.mode and not self.ask(scene.Enter(mode=case.mode, names=names, stay_out=stay_out)):
                raise Skip(f"{case.fixture} has no object for {case.mode} mode")
            if case.setup or case.mode:
                self.refresh(at_start=True)
            self._start = start
        return self.state

    def run(self, tool: Tool, case: Case, fault: Point | None = None, *, audit: bool = False) -> Observation:
        """Make the case's call from the case's start."""
        start = self.reset(case)
        crash, self._late_crash = self._late_crash, None
        if crash and crash.call and crash.call["tool"] == tool.name:
            raise crash
        if control := self._outcomes.control_for(tool.name, case.arguments, start.entities):
            with contextlib.suppress(Lost):  # `failure-modes` makes such a call too, and reports the crash.
                self._outcomes.note_control(self.call(tool, control))
            self.reset(case)
        return self.call(tool, case.arguments, fault, audit=audit)

    def call(
        self, tool: Tool, arguments: dict[str, Any], fault: Point | None = None, *, audit: bool = False
    ) -> Observation:
        """Call a tool in the present state.

        With a `fault`, Blender fails at that point. With `audit`, the trace tells which changes it cannot explain.
        """
        launch, before, start, self._start = self._launch, self.state, self._start, None
        self._count_call()
        expanded = self.host.expand(arguments)
        stamps = named_files.stamps(expanded, self.host.sandbox.work)
        answer, trace = patiently(lambda: launch.send(tool, arguments, fault, audit))
        self.coverage.note(tool.name, trace, launch.number)
        self.state, changes, replaced = launch.look(since=before)
        files = list(named_files.changes(stamps))
        answer = self._outcomes.judge(tool.name, expanded, answer, trace, changed=bool(changes or files))
        if not (changes or trace["pending"]) and self.state.history == before.history:
            self._start = start
        launch.is_lost = replaced and not (self.ask(addon.IsEnabled()) and self.ask(modals.AreRunning()))
        is_repeat = tool.name in launch.used
        if answer.ok:
            launch.used.add(tool.name)
        strays = self.host.connect().strays()
        return Observation(
            tool, arguments, answer, before, self.state, changes, files, trace, replaced, strays, is_repeat
        )

    def is_current(self, seen: Observation) -> bool:
        """Whether the Blender that saw it is still here."""
        return not self._launch.is_lost and seen.after.launch == self._launch.number

    def move(self, direction: history.Direction, *, look: bool = True) -> bool:
        """Press "undo" or "redo". False if Blender has no such step.

        Without `look`, `state` is out of date until the next `refresh`, and Blender is searched for freed data instead.
        """
        self._start = None
        try:
            moved = self.ask(history.Move(direction=direction))
            if look:
                self.state = self._launch.look(since=self.state)[0]
            else:
                self._launch.require_sound()
        except Lost as error:
            raise error.during(direction) from None
        return moved

    def refresh(self, *, at_start: bool = False) -> State:
        """Take note of the state, after a request to the probe has altered the scene.

        `at_start` says that only a reset and an artist's work have, so the probe may know this state already.
        """
        self._start = None
        self.state = self._launch.look(since=None, at_start=at_start)[0]
        return self.state

    def diff(self, before: State, after: State) -> list[Change]:
        if {before.launch, after.launch} != {self._launch.number}:
            raise self._late_crash or Untested("Blender had to be restarted between two calls that are compared")
        return self.ask(scene.Difference(before=before.number, after=after.number))

    def locate(self, seen: Observation, text: str) -> Source | None:
        """The line of the call's handler that holds `text` as a literal, else the handler."""
        if not self.is_current(seen):  # Site numbers mean nothing to another Blender.
            return seen.handler
        return (
            self.ask(faults.FindLiteral(sites=seen.trace["sites"], text=text, tool=seen.tool.handler_name))
            or seen.handler
        )

    def ask(self, request: Request[Answer]) -> Answer:
        return self._launch.ask(request)

    def _count_call(self) -> None:
        self.calls += 1
        self.host.variables["call"] = self.calls

    def _set_up(self, command: Command) -> None:
        if isinstance(command, Edit):
            self.ask(scripts.Run(command.source, command.push))
            return
        self._count_call()
        answer, trace = patiently(lambda: self._launch.send(self.tool(command.command), command.params))
        self.coverage.note(None, trace, self._launch.number)
        answer = self._outcomes.judge(command.command, command.params, answer, trace, changed=None)
        if not answer.ok:
            raise Untested(f"the set-up call {command.command} was refused: {answer.summary()}")
        self.host.variables |= earlier.variables(answer)

    def _load(self, fixture: str, look: bool) -> None:
        """Open a fixture and perhaps take its snapshot."""
        if fixture not in self.fixtures:
            raise CannotRun(f"no fixture {fixture!r}; {suggest(fixture, self.fixtures)}")

        def attempt() -> None:
            self._launch.open(self.fixtures[fixture])
            if look:
                self.refresh(at_start=True)

        try:
            try:
                attempt()
            except (
                Lost
            ) as crash:  # An earlier call may have damaged this Blender, so only a new one can blame the file.
                self._restart()
                attempt()
                self._late_crash = crash.during("file load")
        except (CannotRun, Lost, OSError) as error:
            raise CannotRun(f"cannot open the fixture {self.fixtures[fixture]}: {error}") from None

    def _restart(self) -> None:
        self.host.close()
        self._start = None
        self._launch = Launch(Host(self.config), self.tools.values(), self._launch.number + 1)
