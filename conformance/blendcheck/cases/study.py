"""One run's knowledge of a server: each tool's cases, what they did, and the verdicts so far."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from blendcheck.cases import bad_calls, hazards, variants
from blendcheck.cases.bad_calls import BadCall
from blendcheck.checks.rules import debris
from blendcheck.checks.verdict import loss
from blendcheck.client.tool import Tool
from blendcheck.model.case import Case
from blendcheck.model.errors import Lost, Skip, Untested
from blendcheck.model.options import Options
from blendcheck.model.report import Finding
from blendcheck.model.vocabulary import CONTRACT_KINDS, house_key
from blendcheck.session.observation import Observation
from blendcheck.session.session import Session

GENERATED = "generated"


class Trial(NamedTuple):
    bad: BadCall
    seen: Observation | None  # None after a crash or a hang
    debris: Finding | None


class Study:
    def __init__(self, session: Session, options: Options, folder: Path) -> None:
        self.session = session
        self.options = options
        self.config = session.config
        self.folder = folder  # where the user ran the command
        self.observed: dict[tuple[str, str], Observation] = {}
        self.generated: dict[str, Case] = {}
        self.failed: dict[tuple[str, str, str], bool] = {}  # by tool, case and check
        self._trials: tuple[object, list[Trial]] = None, []
        self._latest: tuple[Case, Observation] | None = None
        self._dead_ends: dict[tuple[str, str], Exception] = {}

    def why_skipped(self, tool: Tool) -> str | None:
        settings = self.config.settings(tool.name)
        if settings.skip or settings.cases:
            return settings.skip
        hazard = hazards.of(tool)
        return hazard and f"unsafe without a case: it {hazard}"

    def case_names(self, tool: Tool) -> list[str]:
        """The cases that should succeed."""
        return [case.name for case in self.config.settings(tool.name).cases if not case.fails] or [GENERATED]

    def case(self, tool: Tool, name: str) -> Case:
        if reason := self.why_skipped(tool):
            raise Skip(reason)
        for case in self.config.settings(tool.name).cases:
            if case.name == name:
                return case
        if tool.name not in self.generated:
            from blendcheck.cases import batches, search

            self._repeat_dead_end(tool.name, name)
            try:
                others = (
                    case
                    for other in self.session.tools.values()
                    if not other.is_batch
                    for case in self.successes(other)
                )
                found = (
                    batches.compose(self.session, tool, others)
                    if tool.is_batch
                    else search.find_case(self.session, tool, self.options.seed)
                )
            except (Untested, Lost) as error:
                self._dead_ends[tool.name, name] = error
                raise
            self.generated[tool.name] = found.model_copy(update={"name": GENERATED})
        return self.generated[tool.name]

    def observe(self, tool: Tool, case: Case) -> Observation:
        """What the case's call does. It is made once; Blender need not be in the state that it led to."""
        key = tool.name, case.name
        self._repeat_dead_end(*key)
        if key not in self.observed:
            try:
                self.observed[key] = self.session.run(tool, case)
            except Lost as error:
                self._dead_ends[key] = error
                raise
        seen = self.observed[key]
        if not seen.reply.ok:
            raise Untested(f"the call was refused: {seen.reply.summary()}")
        return seen

    def again(self, tool: Tool, case: Case) -> Observation:
        """Make the case's call anew, and leave Blender in the state that it leads to."""
        self._latest = case, self.session.run(tool, case)
        return self._latest[1]

    def warm(self, case: Case, seen: Observation) -> Observation:
        """The same call by a tool that has done its set-up for first use, in the present Blender."""
        for made, other in filter(None, ((case, seen), self._latest)):
            if made == case and other.tool is seen.tool and other.is_repeat and self.session.is_current(other):
                return other
        return self.again(seen.tool, case)

    def bad_calls(self, tool: Tool, case: Case) -> list[Trial]:
        """The bad calls that derive from a case, and the config's own for the tool, each made once."""
        key = tool.name, case.name
        if self._trials[0] != key:  # Only one case's are kept: a tool's checks run together.
            good = self.observe(tool, case)
            derived = list(bad_calls.derive(case, good))
            derived += variants.derive(case, good, self.options.seed) if case.name == GENERATED else ()
            given = [
                BadCall("given", f"the case {other.name}", other, "", True)
                for other in self.config.settings(tool.name).cases
                if other.fails and case.name == self.case_names(tool)[0]
            ]
            self._trials = key, [trial for bad in (*derived, *given) if (trial := self._try(tool, bad))]
        return self._trials[1]

    def variants(self, tool: Tool, case: Case) -> list[tuple[Case, Observation]]:
        """The variants of a generated case that succeed in the open file."""
        trials = self.bad_calls(tool, case) if case.name == GENERATED else []
        return [
            (bad.case, seen)
            for bad, seen, _ in trials
            if bad.sort == "variant" and seen and seen.reply.ok and not seen.replaced_file
        ]

    def successes(self, tool: Tool, wanted: Callable[[Case], bool] = bool) -> list[tuple[Case, Observation]]:
        """Another tool's working cases. Its failures are for its own checks to report.

        A case that has not been run yet is run only if it is `wanted`.
        """
        found = []
        for name in self.case_names(tool):
            try:
                case = self.case(tool, name)
                if (tool.name, name) in self.observed or wanted(case):
                    found.append((case, self.observe(tool, case)))
            except (Skip, Untested, Lost):
                continue
        return found

    @cached_property
    def house_keys(self) -> dict[str, str | None]:
        """For each kind of thing, the input key by which this server's tools take it."""
        tools = self.session.tools.values()
        keys = [
            key
            for tool in tools
            for key, node in tool.definition["inputSchema"].get("properties", {}).items()
            if _is_free_text(node)
        ]
        return {kind: house_key(kind, keys) for kind in CONTRACT_KINDS}

    def _try(self, tool: Tool, bad: BadCall) -> Trial | None:
        try:
            seen = self.session.run(tool, bad.case)
            return Trial(bad, seen, None if seen.reply.ok else debris.left_by(self.session, seen))
        except Lost as error:
            return Trial(bad, None, loss(error))
        except (Skip, Untested):
            return None

    def _repeat_dead_end(self, tool: str, case: str) -> None:
        if error := self._dead_ends.get((tool, case)):
            raise error


def _is_free_text(node: object) -> bool:
    """False for `action: "ADD" | "REMOVE"` and `object: true`, which name nothing."""
    return isinstance(node, dict) and "enum" not in node and node.get("type") not in ("boolean", "integer", "number")
