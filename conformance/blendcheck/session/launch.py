"""One life of a Blender and its server, from their start to their end or their crash."""

import weakref
from collections.abc import Collection
from pathlib import Path
from typing import Any

from blendcheck.client import reply
from blendcheck.client.tool import Tool
from blendcheck.model.change import Change
from blendcheck.model.errors import Lost, StillRendering, TimedOut
from blendcheck.model.finding import Call
from blendcheck.model.requests import Answer, Request, bookkeeping, faults, scene
from blendcheck.model.trace import RENDERING_SIGN, Point, Trace
from blendcheck.session.blender import ProbeError
from blendcheck.session.files import Files
from blendcheck.session.fixtures import confined_copy
from blendcheck.session.host import Host
from blendcheck.session.observation import State
from blendcheck.session.reach import proven


class Launch:
    def __init__(self, host: Host, tools: Collection[Tool], number: int) -> None:
        """Proves that the server talks to this Blender. Raises `CannotRun`, with the host closed, if it does not."""
        self.host = proven(host, tools)
        self.number = number
        self.files = Files(self.host.sandbox)
        self.is_lost = False
        self.used: set[str] = set()  # the tools that have succeeded
        self._last_call: Call | None = None  # which is to blame for a crash
        self._forgotten: list[int] = []  # the states that the probe need not keep
        self.ask(bookkeeping.Declare(host.config.blender.bookkeeping))

    def ask(self, request: Request[Answer]) -> Answer:
        try:
            return self.host.blender.ask(request)
        except Lost as error:
            raise self._blamed(error) from None
        except ProbeError:
            if self._last_call and not isinstance(request, scene.Dangling):
                self.require_sound()
            raise

    def require_sound(self) -> None:
        """Whether freed data crashes Blender is a matter of luck, so a pointer to some counts as a crash."""
        if paths := self.ask(scene.Dangling()):
            raise self._blamed(Lost(f"Blender is left pointing at freed data, in {paths[0]}"))

    def open(self, fixture: Path) -> None:
        try:
            copy = confined_copy(fixture, self.host.blender, self.files)
        except Lost as error:
            raise self._blamed(error) from None
        self.ask(scene.Load(path=str(copy)))
        self._last_call = None

    def send(
        self, tool: Tool, arguments: dict[str, Any], fault: Point | None = None, audit: bool = False
    ) -> tuple[reply.Reply, Trace]:
        config = self.host.config
        self.ask(faults.Begin(fault=fault and (fault["key"], fault["hit"]), audit=audit))
        self._last_call = {"tool": tool.name, "arguments": arguments}
        name, arguments = tool.request(self.host.expand(arguments))
        self.files.before_call(arguments)
        try:
            result = self.host.connect().call(name, arguments, config.timeout)
        except Lost as error:
            if isinstance(error, TimedOut) and (self.host.sandbox.home / RENDERING_SIGN).exists():
                slow = (
                    f"Blender was still rendering after {config.timeout:g} s: give it a small case, or raise `timeout`"
                )
                raise self._blamed(StillRendering(slow)) from None
            raise self._blamed(error) from None
        return reply.read(result, config.dialect), self.ask(faults.End())

    def look(self, since: State | None, *, at_start: bool = False) -> tuple[State, list[Change], bool]:
        """The present state, how it differs from `since`, and whether another file has been opened."""
        forget, self._forgotten[:] = self._forgotten.copy(), []
        seen = self.ask(scene.Look(since=since.number if since else None, forget=forget, at_start=at_start))
        entities = since.entities if since and seen["entities"] is None else seen["entities"] or []
        state = State(self.number, seen["number"], seen["history"], seen["mode"], entities)
        weakref.finalize(state, self._forgotten.append, state.number)
        return state, seen["changes"], seen["replaced"]

    def _blamed(self, error: Lost) -> Lost:
        self.is_lost, error.call = True, self._last_call
        return error
