"""Puts Blender in a start state, calls a tool, and records what changed."""

import weakref
from pathlib import Path
from typing import Any

from blendcheck.client import reply
from blendcheck.client.tool import Tool
from blendcheck.model import jsontree
from blendcheck.model.case import Case
from blendcheck.model.change import Change
from blendcheck.model.config import Config
from blendcheck.model.errors import CannotRun, Lost, Skip, Untested
from blendcheck.model.requests import Answer, Request, addon, bookkeeping, faults, history, scene
from blendcheck.model.text import suggest
from blendcheck.model.trace import Point, Source, Trace
from blendcheck.session.catalog import list_tools
from blendcheck.session.files import Files
from blendcheck.session.host import Host
from blendcheck.session.observation import Observation, State


class Session:
    """One server and its Blender. After a crash or a hang, the next `reset` starts both anew."""

    def __init__(self, config: Config, host: Host | None = None) -> None:
        self.config = config
        self.host = host or Host(config)
        self._fixtures = config.fixtures()
        self.files = Files(self.host.sandbox)
        self._forgotten: list[int] = []
        self._start: object = None  # which start state Blender is in, as long as nothing has changed it
        self._lost = False
        self._used: set[str] = set()  # the tools that have succeeded in this Blender
        self._launch = 0  # how often Blender has been restarted
        self.calls = 0
        try:
            self.tools = list_tools(self.host)
            self.ask(bookkeeping.Declare(config.blender.bookkeeping))
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.host.close()

    def tool(self, name: str) -> Tool:
        if name not in self.tools:
            raise CannotRun(f"the server has no tool {name!r}; {suggest(name, self.tools)}")
        return self.tools[name]

    def reset(self, case: Case, *, stay_out: bool = False, reload: bool = False) -> State:
        """Go to the case's start: its fixture, set-up calls and mode.

        `stay_out` selects as for the mode, but stays in object mode. The file is not opened again if nothing has
        changed since the last time, unless `reload` is set.
        """
        names = [text for _, text in jsontree.strings(case.arguments)] if case.mode else []
        start = (case.fixture, case.mode, case.setup, names, stay_out)
        if self._lost:
            self._restart()
        if self.files.restore() or reload or start != self._start:
            self._start = None
            self._load(case.fixture, look=not (case.setup or case.mode))
            for step in case.setup:
                answer = self._send(self.tool(step.command), self.host.expand(step.params))[0]
                if not answer.ok:
                    raise Untested(f"the set-up call {step.command} was refused: {answer.summary()}")
            if case.mode and not self.ask(scene.Enter(mode=case.mode, names=names, stay_out=stay_out)):
                raise Skip(f"{case.fixture} has no object for {case.mode} mode")
            if case.setup or case.mode:
                self._look(since=None)
            self._start = start
        return self.state

    def run(self, tool: Tool, case: Case, fault: Point | None = None, *, audit: bool = False) -> Observation:
        """Make the case's call from the case's start."""
        self.reset(case)
        return self.call(tool, case.arguments, fault, audit=audit)

    def call(
        self, tool: Tool, arguments: dict[str, Any], fault: Point | None = None, *, audit: bool = False
    ) -> Observation:
        """Call a tool in the present state.

        With a `fault`, Blender fails at that point. With `audit`, the trace tells which changes it cannot explain.
        """
        before, start, self._start = self.state, self._start, None
        try:
            answer, trace = self._send(tool, self.host.expand(arguments), fault, audit)
            changes, replaced = self._look(since=before)
        except Lost as error:
            error.call = {"tool": tool.name, "arguments": arguments}
            raise
        if not (changes or trace["pending"]) and self.state.history == before.history:
            self._start = start
        self._lost = replaced and not self.ask(addon.IsEnabled())
        seen = Observation(
            tool,
            arguments,
            answer,
            before,
            self.state,
            changes,
            trace,
            replaced,
            self.host.connect().strays(),
            self._launch,
            tool.name in self._used,
        )
        if answer.ok:
            self._used.add(tool.name)
        return seen

    def is_current(self, seen: Observation) -> bool:
        """Whether the Blender that saw it is still here."""
        return not self._lost and seen.launch == self._launch

    def move(self, direction: history.Direction) -> bool:
        """Press "undo" or "redo". False if Blender has no such step."""
        self._start = None
        moved = self.ask(history.Move(direction=direction))
        self._look(since=self.state)
        return bool(moved)

    def plant(self, name: str) -> None:
        """Add an empty object."""
        self.ask(scene.Plant(name=name))
        self.refresh()

    def refresh(self) -> State:
        """Take note of the state, after a request to the probe has altered the scene."""
        self._start = None
        self._look(since=None)
        return self.state

    def diff(self, before: State, after: State) -> list[Change]:
        return list(self.ask(scene.Difference(before=before.number, after=after.number)))

    def locate(self, seen: Observation, text: str) -> Source | None:
        """The line of the call's handler that holds `text` as a literal, else the handler."""
        if not self.is_current(seen):  # Site numbers mean nothing to another Blender.
            return seen.handler
        found: Source | None = self.ask(faults.FindLiteral(sites=seen.trace["sites"], text=text, tool=seen.tool.name))
        return found or seen.handler

    def ask(self, request: Request[Answer]) -> Answer:
        try:
            return self.host.blender.ask(request)
        except Lost:
            self._lost = True
            raise

    def _send(
        self, tool: Tool, arguments: dict[str, Any], fault: Point | None = None, audit: bool = False
    ) -> tuple[reply.Reply, Trace]:
        name, arguments = tool.request(arguments)
        self.calls += 1
        self.files.before_call(arguments)
        self.ask(faults.Begin(fault=fault and (fault["key"], fault["hit"]), audit=audit))
        try:
            result = self.host.connect().call(name, arguments, self.config.timeout)
        except Lost:
            self._lost = True
            raise
        return reply.read(result, self.config.dialect), self.ask(faults.End())

    def _look(self, since: State | None) -> tuple[list[Change], bool]:
        forget, self._forgotten[:] = self._forgotten.copy(), []
        seen = self.ask(scene.Look(since=since.number if since else None, forget=forget))
        entities = since.entities if since and seen["entities"] is None else seen["entities"] or []
        self.state = State(seen["number"], seen["history"], seen["mode"], entities)
        weakref.finalize(self.state, self._forgotten.append, self.state.number)
        return seen["changes"], seen["replaced"]

    def _load(self, fixture: str, look: bool) -> None:
        """Open a fixture and perhaps take its snapshot. If that fails, no tool is to blame."""
        if fixture not in self._fixtures:
            raise CannotRun(f"no fixture {fixture!r}; {suggest(fixture, self._fixtures)}")
        source = self._fixtures[fixture]
        try:
            try:
                self._open(source, look)
            except Lost:  # An earlier call may have damaged this Blender, so only a new one can blame the file.
                self._restart()
                self._open(source, look)
        except (CannotRun, Lost, OSError) as error:
            raise CannotRun(f"cannot open the fixture {source}: {error}") from None

    def _open(self, source: Path, look: bool) -> None:
        """Open a copy, with copies of the files that it links to by relative path."""
        copied: set[str] = set()
        while missing := set(self.ask(scene.Load(path=str(self.files.copy(source))))) - copied:
            copied |= missing
            if not [self.files.copy(source.parent / link) for link in missing if (source.parent / link).is_file()]:
                break
        if look:
            self._look(since=None)

    def _restart(self) -> None:
        self.host.close()
        self.host = Host(self.config)
        self.host.connect()
        self.ask(bookkeeping.Declare(self.config.blender.bookkeeping))
        self._used.clear()
        self._launch += 1
        self.files, self._forgotten, self._start, self._lost = Files(self.host.sandbox), [], None, False
