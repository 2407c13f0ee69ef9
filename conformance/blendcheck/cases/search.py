"""Looks for arguments with which a tool succeeds and changes something, learning from each refusal."""

import contextlib
import dataclasses
import json
from typing import Any

from blendcheck.cases.draft import Draft
from blendcheck.cases.stumbles import Stumbles
from blendcheck.client.tool import Tool
from blendcheck.model import jsontree
from blendcheck.model.case import Case
from blendcheck.model.errors import Lost, Untested
from blendcheck.model.requests import signatures
from blendcheck.session.observation import Observation
from blendcheck.session.session import Session

TRIES_PER_FIXTURE = 30
TRIES_AFTER_SUCCESS = 10  # to find a call that also changes something


def find_case(session: Session, tool: Tool, seed: int, stumbles: Stumbles) -> Case:
    idle: Case | None = None
    refusal = "no fixture has the things that it takes"
    fixtures = session.config.default_fixtures()
    bare = ""
    if not tool.properties and not (answer := session.run(tool, Case(fixture=fixtures[0])).reply).ok:
        bare = f"{{}} was refused: {answer.summary()}"
        described = session.ask(signatures.Describe(tool=tool.name))
        tool = session.tools[tool.name] = dataclasses.replace(tool, discovered=described or {})
    for fixture in fixtures:
        start = session.reset(Case(fixture=fixture))
        draft, first = Draft(tool, start.entities, seed), True
        if not draft.can_bind() and fixture != fixtures[-1]:
            continue
        tries = TRIES_PER_FIXTURE if fixture == fixtures[-1] else TRIES_PER_FIXTURE // 3
        while tries and (arguments := draft.next_arguments()) is not None:
            tries -= 1
            case = Case(fixture=fixture, arguments=arguments, mode=None if start.mode == "OBJECT" else "object")
            seen = session.run(tool, case)
            stumbles.note(case, seen)
            if not seen.reply.ok:
                if first:
                    refusal, first = f"{json.dumps(arguments)} was refused: {seen.reply.summary()}", False
                said = [text for _, text in jsontree.strings(seen.reply.body)]
                draft.learn(" ".join(said or [seen.reply.text]).replace(tool.name, ""))
            elif seen.data_changes or tool.seems_read_only or session.files.restore():
                return _widened(session, case, seen, draft, stumbles)
            else:
                idle, tries = idle or case, min(tries, TRIES_AFTER_SUCCESS)
                draft.vary()
    if not idle:
        refusals = "; ".join(dict.fromkeys(filter(None, (bare, refusal))))
        raise Untested(f"no generated call succeeded, so it needs a case; {refusals}")
    return idle


def _widened(session: Session, case: Case, least: Observation, draft: Draft, stumbles: Stumbles) -> Case:
    """The case with each optional input that the tool takes, and with which it does no less."""

    def tried(extra: dict[str, Any]) -> Case | None:
        wider = case.model_copy(update={"arguments": case.arguments | extra})
        seen = session.run(least.tool, wider)
        stumbles.note(wider, seen)
        return wider if seen.reply.ok and len(seen.data_changes) >= len(least.data_changes) else None

    additions = draft.additions(case.arguments)
    with contextlib.suppress(Lost):  # An input that crashes or is refused comes back as a variant.
        if len(additions) > 1 and (widest := tried({key: values[0] for key, values in additions.items()})):
            return widest
        for key, values in additions.items():
            case = next(filter(None, (tried({key: value}) for value in values)), case)
    return case
