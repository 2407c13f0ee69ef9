"""Proves that the server talks to the harness's own Blender, before any call that could change another.

That the add-on's code runs during a call proves nothing, because its timers run anyway. The evidence is a reply that
names an object which only this Blender has, or a server that connects to this Blender and waits while it is paused.
"""

import secrets
import time
from collections.abc import Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from blendcheck.client import reply
from blendcheck.client.tool import Tool, reads
from blendcheck.model.errors import CannotRun, Lost
from blendcheck.model.requests import faults
from blendcheck.model.requests.addon import Mark
from blendcheck.model.requests.headless import ModalOperators
from blendcheck.model.text import clip, printable
from blendcheck.session.host import Host
from blendcheck.session.wiring import Wiring, observe

MAX_TRIES = 12
POLL_SECONDS = 0.005
PAUSE_SECONDS = 2  # the longest that Blender is paused for the server to connect
PAUSE_IF_LINKED_SECONDS = 0.15  # how long a server that was connected already must wait
DIAL_SECONDS = 6  # for an add-on that connects to its server
LISTEN_SECONDS = 2  # for an add-on that starts to listen late
DISPATCH_SECONDS = 10  # for a call to show that it needs no modal operator
ADVICE = (
    "Pass {port} to both [server] and [blender] in the config. If your own Blender is open, close it. "
    "If the server starts a Blender of its own, switch that off."
)


class NoProof(CannotRun):
    """No call is known to be harmless. `example` names a tool that looks so."""

    def __init__(self, example: str, message: str) -> None:
        super().__init__(message)
        self.example = example


class _Call(NamedTuple):
    tool: Tool
    arguments: dict[str, Any]


def proven(host: Host, tools: Collection[Tool]) -> Host:
    """`host`, or a new one if a call brought it down. Raises `CannotRun`, with the host closed, if the proof fails."""
    calls = islice(_calls(host, tools), MAX_TRIES)
    while True:
        try:
            _prove(host, calls, tools)
            return host
        except Lost:  # A crash is for that tool's checks to report. The proof goes on with the next call.
            host.close()
            host = Host(host.config)
        except BaseException:
            host.close()
            raise


def _prove(host: Host, calls: Iterator[_Call], tools: Collection[Tool]) -> None:
    host.connect()
    wiring = settled(host)
    if wiring.is_inside_blender:
        return
    if wiring.strangers and not wiring.links:
        raise _wrong_blender(wiring, "It was sent no call to find that out.")
    _require_dispatch(host, tools)
    is_sealed = host.sandbox.has_own_network  # If so, no call can reach the user's Blender.
    marker = f"blendcheck-{secrets.token_hex(6)}"
    sign = None
    for call in calls:
        host.blender.ask(Mark(marker))
        answer, waited, wiring = _watch(host, call)
        host.blender.ask(Mark(None))
        if marker in answer.everything or (waited and not wiring.strangers):
            return
        if wiring.strangers or (is_about_the_scene(call.tool) and (answer.ok or not is_sealed)):
            sign = sign or f"{call.tool.name} answered without it: {answer.summary()}"
            if not is_sealed:
                break
    if sign or (wiring.elsewhere and not wiring.has_met):
        raise _wrong_blender(wiring, sign or "")
    if not (is_sealed or wiring.links):
        readers = (tool.name for tool in tools if is_about_the_scene(tool) and not tool.required)
        example = printable(clip(min(readers, key=len, default="get_scene_info")))
        raise NoProof(
            example,
            f"cannot tell which Blender the server talks to. {wiring.describe()}\n"
            "Until that is known, only tools that declare readOnlyHint are called. Name a call that only reads the "
            f'scene under [server], such as proof = {{ command = "{example}" }}.',
        )


def _require_dispatch(host: Host, tools: Collection[Tool]) -> None:
    """If the add-on runs a modal operator without a window, some call must get through without its help."""
    if not (operators := host.blender.ask(ModalOperators())):
        return
    patience = min(host.config.timeout, DISPATCH_SECONDS)
    deadline = time.monotonic() + patience
    for call in islice(_calls(host, tools), MAX_TRIES):
        host.blender.ask(faults.Begin(fault=None, audit=False))
        answer = None
        with suppress(Lost):
            answer = reply.read(host.connect().call(*call.tool.request(call.arguments), patience), host.config.dialect)
        if host.blender.ask(faults.End())["onMain"] or (answer and answer.ok and is_about_the_scene(call.tool)):
            return
        if not answer or time.monotonic() > deadline:
            break
    raise CannotRun(
        f"no call reached Blender's main thread. The add-on runs the modal operator {printable(clip(operators[0]))}, "
        "which gets no events without a window.\nPass --window, or set `window = true` under [blender]."
    )


def _wrong_blender(wiring: Wiring, sign: str) -> CannotRun:
    lines = (f"the server is not talking to the Blender that blendcheck started. {wiring.describe()}", sign, ADVICE)
    return CannotRun("\n".join(printable(line) for line in lines if line))


def settled(host: Host) -> Wiring:
    """Wait until the add-on listens, or has connected to the server."""
    started = time.monotonic()
    while True:
        wiring = observe(host)
        patience = DIAL_SECONDS if wiring.server_ports else LISTEN_SECONDS
        if wiring.addon_ports or wiring.has_met or wiring.strangers or time.monotonic() > started + patience:
            return wiring
        time.sleep(0.05)


def _watch(host: Host, call: _Call) -> tuple[reply.Reply, bool, Wiring]:
    """Make a call with Blender paused at first. Returns its reply, whether it waited for Blender, and the wiring."""
    name, arguments = call.tool.request(call.arguments)
    before = observe(host)
    strangers = set(before.strangers)

    def look(result: Future[dict[str, Any]]) -> Wiring:
        wait([result], POLL_SECONDS)
        wiring = observe(host)
        strangers.update(wiring.strangers)
        return wiring

    with ThreadPoolExecutor(1) as pool:
        with host.blender.child.paused():
            pause = min(PAUSE_IF_LINKED_SECONDS if before.links else PAUSE_SECONDS, host.config.timeout / 2)
            deadline = time.monotonic() + pause
            result = pool.submit(host.connect().call, name, arguments, host.config.timeout)
            wiring = look(result)
            while not (result.done() or wiring.links - before.links) and time.monotonic() < deadline:
                wiring = look(result)
            waited = bool(wiring.links) and not result.done()
        while not result.done():
            wiring = look(result)
    host.connect().strays()  # They are for the tool's own checks to find.
    return reply.read(result.result(), host.config.dialect), waited, wiring._replace(strangers=strangers)


def _calls(host: Host, tools: Collection[Tool]) -> Iterator[_Call]:
    """The calls to try. A name can rule a tool out, but only the server or the user can say that one is harmless."""
    config, is_sealed = host.config, host.sandbox.has_own_network
    absent = f"absent-{secrets.token_hex(6)}"
    if named := config.server.proof:
        tool = next((tool for tool in tools if tool.name == named.command), None)
        if tool is None:
            raise CannotRun(f"{config.path}: server.proof: the server has no tool {named.command!r}")
        yield _Call(tool, host.expand(named.params))
    allowed = [tool for tool in tools if not config.settings(tool.name).skip and reads(tool.words)]
    for tool in sorted(allowed, key=lambda tool: (not is_about_the_scene(tool), len(tool.required))):
        is_declared = tool.hint("readOnly") is True and not tool.hint("openWorld")
        if is_declared or (is_sealed and tool.seems_read_only):
            yield _Call(tool, dict.fromkeys(tool.required, absent))
    yield _Call(Tool({"name": absent}), {})  # Some fronts pass any name on to Blender.
    if is_sealed:
        for tool in tools:
            settings = config.settings(tool.name)
            yield from (_Call(tool, host.expand(case.arguments)) for case in settings.cases[:1] if not settings.skip)


def is_about_the_scene(tool: Tool) -> bool:
    return reads(tool.words) and bool(tool.subject and tool.subject.name in ("object", "scene"))
