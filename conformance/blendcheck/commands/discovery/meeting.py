"""Starts a whole draft, and demands proof that its server and its add-on meet."""

import secrets
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from itertools import islice
from typing import Any, NamedTuple

from blendcheck.cases import hazards
from blendcheck.client import schemas
from blendcheck.client.tool import Tool
from blendcheck.commands.discovery import endpoints
from blendcheck.commands.discovery.draft import Draft, merged
from blendcheck.commands.discovery.trials import Trials
from blendcheck.model.case import Case
from blendcheck.model.errors import CannotRun, Lost
from blendcheck.model.requests.addon import Mark
from blendcheck.model.text import printable
from blendcheck.session.blender import ProbeError
from blendcheck.session.host import Host
from blendcheck.session.observation import Observation
from blendcheck.session.reach import NoProof, is_about_the_scene
from blendcheck.session.session import Session
from blendcheck.session.wiring import observe

MAX_CALLS = 8
STDIO_SECONDS = 1.5  # how long a server that listens on a port has to answer on its pipes, before the port is tried
WRAPPERS = ("result", "data", "context")
PLAIN_VALUES = {"string": "Cube", "integer": 1, "number": 1, "boolean": False, "array": [], "object": {}}


class Met(NamedTuple):
    draft: Draft
    listed: list[Tool]  # as in tools/list


class NoServer(Exception):
    """The server could not be built, or did not answer."""


class _Amended(Exception):
    """The draft needs these settings, and another trial."""

    def __init__(self, settings: Draft) -> None:
        self.settings = settings


def confirm(trials: Trials, label: str, draft: Draft) -> Met | None:
    """The draft with what it turned out to need, or None if the two sides did not meet. Raises `NoServer`."""
    has_answered = False
    try:
        with trials.host(label, draft) as host:
            _greet(host)
            has_answered = True
            listed = [Tool(definition) for definition in host.connect().list_tools()]
            return Met(merged(draft, _meet(host)), listed)
    except _Amended as amended:
        return confirm(trials, label, merged(draft, amended.settings))
    except (CannotRun, Lost, ProbeError) as error:
        trials.failed(error)
        if not has_answered:
            raise NoServer from None
        return None


def agrees(question: str) -> bool:
    """Ask the user. Where there is none to ask, the answer is no."""
    if not (sys.stdin and sys.stdin.isatty()):
        return False
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _greet(host: Host) -> None:
    """Wait for the server to answer on its pipes, unless it turns out to speak HTTP."""
    host.started()
    pool = ThreadPoolExecutor(1)
    greeted = pool.submit(host.connect)
    pool.shutdown(wait=False)
    tried: set[int] = set()
    while not host.url and wait([greeted], 0.1).not_done:
        if (ports := observe(host).server_ports - tried) and wait([greeted], STDIO_SECONDS).not_done:
            tried |= ports
            if settings := endpoints.find(host, ports):
                raise _Amended({"server": settings})
    greeted.result()


def _meet(host: Host) -> Draft:
    try:
        session = Session(host.config, host)
    except NoProof as lack:
        question = f"It may be your open Blender that answers. Does {printable(lack.example)} only read the scene?"
        if not host.config.server.proof and agrees(question):
            raise _Amended({"server": {"proof": {"command": lack.example}}}) from None
        raise
    with closing(session):
        listened = observe(session.host).addon_ports
        session.reset(Case(fixture="stage"))
        blender = host.config.blender
        if listened and not observe(session.host).addon_ports and blender.start and not blender.restart:
            raise _Amended({"blender": {"restart": True}})
        marker = f"blendcheck-{secrets.token_hex(6)}"
        session.ask(Mark(marker))
        session.ask(Mark(None))
        session.refresh()
        calls: list[Observation] = []
        for tool in islice(_callable(session), MAX_CALLS):
            if not tool.seems_read_only and any(_has_reached(session, seen) for seen in calls):
                break
            calls.append(seen := session.call(tool, _arguments(tool)))
            if marker in seen.reply.everything and not seen.changes:
                return merged(_proof(session, seen), _dialect(calls))
        if any(_has_reached(session, seen) for seen in calls):
            return _dialect(calls)
        said = f" {calls[0].tool.name} answered: {calls[0].reply.summary()}" if calls else ""
        raise CannotRun(f"no call reached the add-on. {observe(session.host).describe()}{said}")


def _callable(session: Session) -> Iterator[Tool]:
    """Readers first. A hazardous tool is a last resort, and only where it can reach nothing."""
    tools = [tool for tool in session.tools.values() if not tool.problem]
    tools.sort(key=lambda tool: (not is_about_the_scene(tool), len(tool.required), len(tool.name)))
    safe = [tool for tool in tools if not hazards.of(tool)]
    yield from [tool for tool in safe if tool.seems_read_only][: MAX_CALLS - 3]
    yield from (tool for tool in safe if not tool.seems_read_only)
    yield from (tool for tool in tools if tool not in safe and session.host.sandbox.has_own_network)


def _arguments(tool: Tool) -> dict[str, Any]:
    def plain(schema: dict[str, Any]) -> Any:
        choices = [schema["const"]] if "const" in schema else schema.get("enum")
        return choices[0] if choices else PLAIN_VALUES.get(str(schema.get("type")), "Cube")

    return {key: plain(schemas.at(tool.schema, (key,))) for key in tool.required}


def _has_reached(session: Session, seen: Observation) -> bool:
    wiring = observe(session.host)
    is_joined = wiring.has_met or wiring.is_inside_blender or wiring.dialled & wiring.server_ports
    return bool(seen.changes or (is_joined and (seen.reply.ok or seen.trace["raised"])))


def _proof(session: Session, seen: Observation) -> Draft:
    """A call that was seen only to read. Without namespaces, a server that declares no hints needs one."""
    if seen.tool.hint("readOnly") or not seen.tool.seems_read_only or observe(session.host).is_inside_blender:
        return {}
    return {"server": {"proof": {"command": seen.tool.name} | ({"params": seen.arguments} if seen.arguments else {})}}


def _dialect(calls: list[Observation]) -> Draft:
    replies = [seen.reply for seen in calls]
    bodies = [reply.body if isinstance(reply.body, dict) else {} for reply in replies]
    if any(
        reply.enveloped and body.keys() & {"refs", "errorCode"} for reply, body in zip(replies, bodies, strict=True)
    ):
        return {}
    last = bodies[-1] if replies[-1].ok else {}
    tables = [key for key, value in last.items() if isinstance(value, dict) and key in WRAPPERS]
    return {"dialect": {"names": tables[0]} if tables and last.keys() & {"ok", "success", "status"} else {}}
