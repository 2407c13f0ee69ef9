"""Pairs each way to start the add-on with each way to start the server, until two provably meet."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from blendcheck.commands.discovery import addons, bridges, endpoints, fronts, hidden_tools, meeting, sources
from blendcheck.commands.discovery.bridges import Bridge
from blendcheck.commands.discovery.draft import Draft, as_toml, merged
from blendcheck.commands.discovery.fronts import Front
from blendcheck.commands.discovery.trials import Exhausted, Trials
from blendcheck.model.errors import CannotRun
from blendcheck.model.text import printable
from blendcheck.sandbox.sandbox import why_not_isolated
from blendcheck.session.reach import settled

LIKELY = 3  # A front with more doubt than this is tried only after the add-on has been asked whether it speaks MCP.
WHAT_TO_SET = (
    "Write a blendcheck.toml: `addon` and `start` under [blender] say how the bridge starts, `command` or `url` under "
    "[server] how the server does, and `env` gives both the same {port}."
)


class Search:
    def __init__(self, root: Path, blender_version: str | None = None, addon: Path | None = None) -> None:
        """It reads the project, and runs nothing yet. `addon` is for one that is kept elsewhere."""
        self.sources, zips = sources.read(root)
        self._addons = [addons.named(root, addon)] if addon else addons.propose(root, self.sources, zips)
        self._fronts = fronts.propose(root, self.sources)
        every = {path: text for it in self._addons for path, text in it.sources.items()} | self.sources
        self._trials = Trials(root, every, blender_version)
        self._unstartable: list[Draft] = []
        self._closest: Draft = {}

    def run(self, *, is_allowed: bool, earlier: Draft | None = None) -> Draft:
        """A config that has been seen to work. `earlier` worked once, and is tried first."""
        if not self._addons:
            raise CannotRun(self._without_addon())
        self._get_leave(is_allowed)
        with suppress(Exhausted):
            with suppress(meeting.NoServer):
                if earlier and (met := meeting.confirm(self._trials, "the config that worked before", earlier)):
                    return self._trials.quiet(met.draft)
            for met in self._meetings():
                return self._trials.quiet(self._widened(met))
        raise CannotRun(self._failure())

    def _get_leave(self, is_allowed: bool) -> None:
        if is_allowed or not (reason := why_not_isolated()):
            return
        names = [addon.path.as_posix() for addon in self._addons] + [front.label for front in self._fronts]
        risk = printable(
            f"There are no namespaces here ({reason}). To work out a config, blendcheck would build this project and "
            f"run these, with your files and network in their reach: {', '.join(names)}."
        )
        if not meeting.agrees(f"{risk} Go on?"):
            raise CannotRun(f"nothing was run. {risk} To agree, pass --yes. Or write a blendcheck.toml yourself.")

    def _meetings(self) -> Iterator[meeting.Met]:
        for addon in self._addons:
            outside = {path: text for path, text in self.sources.items() if path not in addon.sources}
            told = outside if sources.mention(outside, fronts.SPEAKS_MCP) else self.sources
            for bridge in bridges.find(self._trials, addon):
                ports = {"env": sources.port_variables(told, "{port}") if bridge.takes_a_port else {}}
                for front in (front for front in self._fronts if front.doubt <= LIKELY):
                    yield from self._pair(front, bridge, ports)
                yield from self._inside(bridge)
                for front in (front for front in self._fronts if front.doubt > LIKELY):
                    yield from self._pair(front, bridge, ports)

    def _pair(self, front: Front, bridge: Bridge, ports: Draft) -> Iterator[meeting.Met]:
        """Only a server that did not start is tried in another environment, or in its project's folder."""
        for way in (way for plain in front.ways for way in (plain, {"cwd": "."} | plain)):
            server = merged(way, ports)
            if server in self._unstartable:
                continue
            try:
                yield from self._confirm(f"{front.label} with {bridge.label}", server, bridge)
                return
            except meeting.NoServer:
                self._unstartable.append(server)
                if re.search("cannot build|ModuleNotFoundError", self._trials.failures[-1]):  # No folder mends these.
                    self._unstartable.append({"cwd": "."} | server)

    def _inside(self, bridge: Bridge) -> Iterator[meeting.Met]:
        alone = {"server": bridges.NO_SERVER, "blender": bridge.settings}
        with suppress(CannotRun, meeting.NoServer):
            if not bridge.ports:
                return
            with self._trials.host(f"MCP inside {bridge.label}", alone) as host:
                host.started()
                server = endpoints.find(host, settled(host).addon_ports)
            if server:
                yield from self._confirm(server["url"], server, bridge)
            else:
                self._trials.failed("it does not speak MCP itself")

    def _confirm(self, label: str, server: Draft, bridge: Bridge) -> Iterator[meeting.Met]:
        draft = {"server": server, "blender": bridge.settings}
        self._closest = self._closest or draft
        if met := meeting.confirm(self._trials, label, draft):
            yield met

    def _widened(self, met: meeting.Met) -> Draft:
        with suppress(Exhausted, meeting.NoServer):
            wider = hidden_tools.opened(self._trials, met.draft, self.sources, met.listed)
            if wider != met.draft:
                return (meeting.confirm(self._trials, "the server with all its tools", wider) or met).draft
        return met.draft

    def _without_addon(self) -> str:
        if self._fronts and (file := fronts.starts_its_own_blender(self.sources)):
            return (
                f"this server has no add-on, and starts a Blender of its own in {printable(file.as_posix())}. "
                "blendcheck cannot check such a server, because it has to watch one Blender from call to call. "
                "`blendcheck score -- COMMAND` still grades its descriptions."
            )
        found = f"The server {printable(self._fronts[0].label)} is here, but there is" if self._fronts else "There is"
        return (
            f"no config in {self._trials.root}. {found} no Blender add-on: no file has a `bl_info` or a `register()`.\n"
            "If the add-on is kept elsewhere, run `blendcheck init --addon PATH` in the server's folder."
        )

    def _failure(self) -> str:
        lines = ["could not work out a config. These failed:", *dict.fromkeys(self._trials.failures)]
        lines += ["No MCP server was found among the project's scripts."] * (not self._fronts)
        lines.append(WHAT_TO_SET)
        if self._closest:
            lines += ["The likeliest was:", "", *map(printable, as_toml(self._closest).splitlines())]
        return "\n".join(lines)
