"""For `--changed`: takes a job's results from an earlier run, if nothing that they depended on has changed."""

import functools
from typing import NamedTuple

from blendcheck.checks.rule import CRASH
from blendcheck.checks.verdict import failures
from blendcheck.model.options import Options
from blendcheck.model.report import Result, Tool
from blendcheck.run.jobs import Job
from blendcheck.run.memory.store import Memory, Record
from blendcheck.run.memory.usage import key_of, server_digest, tool_digest
from blendcheck.run.results import message_of
from blendcheck.session.session import Session


class Carried(NamedTuple):
    results: list[Result]
    profiles: list[Tool]
    changed: list[str]  # of a job that spans the tools, those that must be run again


class Carrier:
    def __init__(self, memory: Memory, session: Session, options: Options) -> None:
        self._memory = memory
        self._server = server_digest(session, options)
        self._tool_digest = functools.cache(functools.partial(tool_digest, session))

    def carry(self, job: Job) -> Carried | None:
        record = self._memory.record(key_of(job))
        if not record or record["server"] != self._server or not self._memory.is_unchanged(record, None):
            return None
        if any(map(_is_in_doubt, record["results"])):
            return None
        changed = [tool for tool in record["tools"] if self._has_changed(record, tool)]
        if changed and job.tool:
            return None
        results, profiles = self._memory.recall(record)
        return Carried([_as_new(result) for result in results if result["tool"] not in changed], profiles, changed)

    def _has_changed(self, record: Record, tool: str) -> bool:
        return record["tools"][tool] != self._tool_digest(tool) or not self._memory.is_unchanged(record, tool)


def _is_in_doubt(result: Result) -> bool:
    """A call that crashes leaves no trace of the code that it ran."""
    return result["status"] == "error" or any(found["rule"] == CRASH.id for found in result["findings"])


def _as_new(result: Result) -> Result:
    """The baseline may have changed since, and so may the line numbers in the message."""
    for found in result["findings"]:
        found.pop("known", None)
    if result["status"] == "known":
        result["status"] = "fail" if failures(result["findings"]) else "untested"
    result["message"] = message_of(result["findings"]) or result["message"]
    result["seconds"], result["carried"] = 0, True
    return result
