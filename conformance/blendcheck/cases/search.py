"""Looks for arguments with which a tool succeeds and changes something, in the start states that it is given."""

import contextlib
import json
from collections import Counter
from enum import IntEnum
from typing import Any, NamedTuple

from blendcheck.cases import binding, lessons
from blendcheck.cases.draft import Draft
from blendcheck.cases.preparations import must_change
from blendcheck.cases.scenes import Scene
from blendcheck.cases.stumbles import Stumbles
from blendcheck.cases.values import FRESH
from blendcheck.client.tool import Tool
from blendcheck.model import jsontree
from blendcheck.model.case import Case
from blendcheck.model.errors import Lost
from blendcheck.session import earlier
from blendcheck.session.observation import Observation
from blendcheck.session.session import Session

MAX_SAME_REFUSAL = 4  # in one scene and with no clue, after which the arguments are taken not to be the cause
MAX_READINGS = 3  # successes with no Blender operation, after which a tool is taken to read
ABOUT_CONTEXT = {"select", "deselect", "selection", "active", "mode", "frame", "cursor"}


class Worth(IntEnum):
    IDLE = 0
    CONTEXT = 1  # Only the selection, the mode or the like has changed.
    WORK = 2


class Found(NamedTuple):
    case: Case
    worth: Worth
    returned: dict[str, str]  # the placeholders that its reply gives to a later call
    looks_up: bool  # whether it needs anything of its scene


class Search:
    def __init__(self, session: Session, tool: Tool, scene: Scene, seed: int, stumbles: Stumbles) -> None:
        self.draft = Draft(tool, scene, seed)
        self.best: Found | None = None
        self.refused: list[tuple[Case, str]] = []  # each with its summary
        self.refusals: list[str] = []  # in full
        self._session, self._tool, self._stumbles = session, tool, stumbles
        self._readings = 0

    @property
    def is_done(self) -> bool:
        """Whether nothing better than the best call so far can be expected."""
        if not self.best:
            return False
        tool, worth = self._tool, self.best.worth
        if worth == Worth.CONTEXT and ABOUT_CONTEXT & set(tool.words):
            return True
        only_reads = tool.seems_read_only or (self._readings >= MAX_READINGS and not must_change(tool))
        return worth == Worth.WORK or only_reads

    def complaint(self) -> str:
        """The first refusal and the last, which the search could not get past."""
        ends = (self.refused[:1] + self.refused[-1:])[: len({summary for _, summary in self.refused})]
        return "; ".join(f"{json.dumps(case.arguments)} was refused: {summary}" for case, summary in ends)

    def can_bind(self, scene: Scene) -> bool:
        """Whether the scene has every kind of thing that the tool must look up."""
        return all(item.kind and any(map(item.kind.admits, scene.entities)) for item in self.draft.lookups())

    def at_stake(self, scene: Scene) -> int:
        """How much hangs on the thing that the tool would work on."""
        kinds = [item.kind for item in self.draft.lookups() if item.kind]
        return binding.most_ties(self._tool, kinds, scene)

    def run(self, scene: Scene, tries: int) -> None:
        draft, could_bind = self.draft, self.can_bind(scene)
        draft.move_to(scene)
        heard: Counter[str] = Counter()
        is_widened = False
        for _ in range(tries):
            if self.is_done or (arguments := draft.next_arguments()) is None:
                return
            case = scene.start.model_copy(update={"arguments": arguments})
            seen, worth = self._try(case)
            if seen.reply.ok:
                if not is_widened or worth == Worth.WORK:
                    case, seen, worth = self._widened(case, seen, worth)
                is_widened = True
                self._keep(case, seen, worth)
            else:
                self.refused.append((case, seen.reply.summary()))
                self.refusals.append(lessons.refusal_of(seen))
            if self.is_done:
                return
            has_clue = lessons.read_handler(draft, seen, self._session) or lessons.learn(draft, seen)
            heard["" if seen.reply.ok else self.refusals[-1]] += not has_clue
            if max(heard.values()) >= MAX_SAME_REFUSAL:
                return
            if could_bind and not self.can_bind(scene):
                return

    def _try(self, case: Case) -> tuple[Observation, Worth]:
        seen = self._session.run(self._tool, case)
        self._stumbles.note(case, seen)
        if seen.data_changes or seen.replaced_file or self._session.files.restore():
            return seen, Worth.WORK
        return seen, Worth.CONTEXT if seen.changes else Worth.IDLE

    def _keep(self, case: Case, seen: Observation, worth: Worth) -> None:
        self._readings += not seen.trace["points"]
        if not self.best or worth > self.best.worth:
            if not (seen.changes or self._tool.seems_read_only):
                case = self._repeatable(case)
            self.best = Found(case, worth, earlier.variables(seen.reply), bool(seen.lookups or seen.trace["lookups"]))

    def _repeatable(self, case: Case) -> Case:
        """Opening the fixture does not free a name that the server keeps elsewhere, so each call gets another."""
        arguments = case.arguments
        for path, text in jsontree.strings(arguments):
            if FRESH in text:
                arguments = jsontree.replaced(arguments, path, text.replace(FRESH, f"{FRESH}{{call}}"))
        numbered = case.model_copy(update={"arguments": arguments})
        if numbered == case or self._try(case)[0].reply.ok:
            return case
        return numbered if self._try(numbered)[0].reply.ok else case

    def _widened(self, case: Case, seen: Observation, worth: Worth) -> tuple[Case, Observation, Worth]:
        """The case with each optional input that the tool takes, and with which it does no less."""

        def accepts(extra: dict[jsontree.Path, Any]) -> bool:
            nonlocal case, seen, worth
            arguments = case.arguments
            for path, value in extra.items():
                arguments = jsontree.replaced(arguments, path, value)
            wider = case.model_copy(update={"arguments": arguments})
            outcome, its_worth = self._try(wider)
            if outcome.reply.ok and its_worth >= worth and len(outcome.data_changes) >= least:
                case, seen, worth = wider, outcome, its_worth
            return case is wider

        least = len(seen.data_changes)
        additions = self.draft.additions(case.arguments)
        if self._tool.seems_read_only:  # A filter that matches nothing would leave nothing to judge.
            additions = {path: values for path, values in additions.items() if FRESH not in str(values[0])}
        with contextlib.suppress(Lost):  # An input that crashes or is refused comes back as a variant.
            if len(additions) < 2 or not accepts({path: values[0] for path, values in additions.items()}):
                for path, values in additions.items():
                    any(accepts({path: value}) for value in values)
        return case, seen, worth
