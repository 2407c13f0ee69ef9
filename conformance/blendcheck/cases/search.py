"""Looks for arguments with which a tool succeeds and changes something, learning from each refusal."""

import json

from blendcheck import jsontree
from blendcheck.cases.draft import Draft
from blendcheck.config import Case
from blendcheck.errors import Untested
from blendcheck.lab import Lab
from blendcheck.tool import Tool

TRIES_PER_FIXTURE = 30
TRIES_AFTER_SUCCESS = 10  # to find a call that also changes something


def find_case(lab: Lab, tool: Tool, seed: int) -> Case:
    idle: Case | None = None
    refusal = "no fixture has the things that it takes"
    fixtures = lab.config.default_fixtures()
    if not tool.properties and not lab.run(tool, Case(fixture=fixtures[0])).reply.ok:
        tool.discovered.update(lab.ask("signatures.describe", tool=tool.name) or {})
    for fixture in fixtures:
        draft = Draft(tool, lab.reset(Case(fixture=fixture)).entities, seed)
        if not draft.can_bind() and fixture != fixtures[-1]:
            continue
        tries = TRIES_PER_FIXTURE if fixture == fixtures[-1] else TRIES_PER_FIXTURE // 3
        while tries and (arguments := draft.next_arguments()) is not None:
            tries -= 1
            case = Case(fixture=fixture, arguments=arguments)
            seen = lab.run(tool, case)
            if not seen.reply.ok:
                refusal = f"{json.dumps(arguments)} was refused: {seen.reply.summary()}"
                said = [text for _, text in jsontree.strings(seen.reply.body)]
                draft.learn(" ".join(said or [seen.reply.text]).replace(tool.name, ""))
            elif seen.data_changes or tool.seems_read_only or lab.files.restore():
                return case
            else:
                idle, tries = idle or case, min(tries, TRIES_AFTER_SUCCESS)
                draft.vary()
    if not idle:
        raise Untested(f"no generated call succeeded, so it needs a case; the last, {refusal}")
    return idle
