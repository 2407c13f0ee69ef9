"""Proves that the server talks to the harness's own Blender, before any call that could change another."""

import contextlib
import secrets
from collections.abc import Iterator
from itertools import islice
from typing import Any

from blendcheck.cases import hazards
from blendcheck.client.tool import Tool
from blendcheck.model import jsontree
from blendcheck.model.case import Case
from blendcheck.model.errors import CannotRun, Lost
from blendcheck.model.vocabulary import OBJECT, kind_of
from blendcheck.session.observation import find
from blendcheck.session.session import Session

MAX_TRIES = 12
ADVICE = (
    "Nothing was changed. If your own Blender is open, it may hold the port: close it, or pass {port} to both "
    "[server] and [blender] in the config. If the server starts a Blender of its own, switch that off."
)


def prove(session: Session) -> None:
    """Make harmless calls until one shows in this Blender. Raises `CannotRun` if none does."""
    marker = f"blendcheck-{secrets.token_hex(6)}"
    answers = []
    for tool, arguments in islice(_harmless_calls(session, f"absent-{marker[::-1]}"), MAX_TRIES):
        with contextlib.suppress(Lost):  # A crash is for that tool's checks to report.
            session.reset(Case(fixture="empty"))
            session.plant(marker)
            seen = session.call(tool, arguments)
            # One stray timer could look like work, but not twice.
            if marker in seen.reply.everything or (
                seen.trace["onMain"] and session.call(tool, arguments).trace["onMain"]
            ):
                return
            if _is_about_the_scene(tool) and (seen.reply.ok or not _shares_a_port(session)):
                answers.append(f"{tool.name} answered without it: {seen.reply.summary()}")
    if answers:
        raise CannotRun(f"the server is not talking to the Blender that blendcheck started. {answers[0]}\n{ADVICE}")
    if not _shares_a_port(session):
        raise CannotRun(
            "cannot tell which Blender the server talks to: no read-only call reached this one, and the server "
            f"was not given a {{port}} that the add-on listens on.\n{ADVICE}"
        )


def _is_about_the_scene(tool: Tool) -> bool:
    return bool(tool.subject and tool.subject.name in ("object", "scene"))


def _harmless_calls(session: Session, absent: str) -> Iterator[tuple[Tool, dict[str, Any]]]:
    """Calls that only read, and then calls on an object that no Blender has."""
    allowed = [
        tool for tool in session.tools.values() if not (session.config.settings(tool.name).skip or hazards.of(tool))
    ]
    for tool in sorted(allowed, key=lambda tool: not _is_about_the_scene(tool)):
        if tool.seems_read_only and all(kind_of(key) == OBJECT for key in tool.required):
            yield tool, dict.fromkeys(tool.required, absent)
    for tool in allowed:
        for case in [] if tool.is_batch else session.config.settings(tool.name).cases[:1]:
            entities = session.reset(Case(fixture=case.fixture)).entities
            for path, name in jsontree.strings(case.arguments):
                key = jsontree.key_of(path)
                if (
                    key in tool.required
                    and kind_of(key) == OBJECT
                    and find(name, key, entities)
                    and "create" not in tool.words
                ):
                    yield tool, jsontree.replaced(case.arguments, path, absent)
                    break


def _shares_a_port(session: Session) -> bool:
    """Whether the config hands the server a port that was free, and that this Blender now holds."""
    server = session.config.server
    told = " ".join(map(str, [*(server.command or ()), server.url, *server.env.values()]))
    return any(
        f"{{{name}}}" in told and session.host.variables[name] in session.host.addon_ports for name in ("port", "port2")
    )
