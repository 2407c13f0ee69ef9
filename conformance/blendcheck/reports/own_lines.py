"""Finds the tool's own line in a finding's stack, among those of shared helpers and the dispatcher."""

from collections import defaultdict

from blendcheck.model.finding import Finding
from blendcheck.model.report import Report
from blendcheck.model.trace import Source


def stack_of(found: Finding) -> list[Source]:
    return [found["at"], *found.get("via", [])] if "at" in found else []


class OwnLines:
    def __init__(self, report: Report) -> None:
        self._handlers = {tool["name"]: tool.get("handler") for tool in report["tools"]}
        self._users: dict[tuple[str, int], set[str]] = defaultdict(set)
        for result in report["results"]:
            frames = [frame for found in result["findings"] for frame in stack_of(found)]
            for frame in (*frames, *result.get("points", ())):
                self._users[frame["file"], frame["line"]].add(result["tool"])

    def among(self, stack: list[Source], tool: str) -> Source:
        """The frame inside the tool's handler. Where that is not known, the innermost that no other tool ran."""
        if handler := self._handlers.get(tool):
            below = [frame for frame in stack if frame["file"] == handler["file"] and frame["line"] >= handler["line"]]
            if below:
                return min(below, key=lambda frame: frame["line"])
        return next((frame for frame in stack if self._users[frame["file"], frame["line"]] <= {tool}), stack[0])
