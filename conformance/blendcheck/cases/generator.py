"""Generates a tool's case: it picks the scenes, the modes and the earlier calls from which a search starts."""

import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from blendcheck.cases import discovery, hazards, preparations
from blendcheck.cases.scenes import Scene, Scenes
from blendcheck.cases.search import Found, Search
from blendcheck.cases.stumbles import Stumbles
from blendcheck.client.tool import Tool
from blendcheck.model import jsontree
from blendcheck.model.case import Case, Command, Mode
from blendcheck.model.errors import Lost, Skip, Untested
from blendcheck.model.requests.entities import Sockets
from blendcheck.session.session import Session

TRIES = (10, 8, 6)  # in the first scene, and in each further one
TRIES_AFTER_SETUP = 6
MAX_SETUPS = 3  # sequences of earlier calls that are tried for one tool
MAX_CHAIN = 2  # An earlier call may need an earlier call of its own.
OFFLINE = re.compile(r"(?i)api.?key|network is unreachable|name resolution|name or service not known")
MODES: dict[str, tuple[Mode, ...]] = {
    r"(?i)\bedit[ _-]?mode": ("edit", "edit-armature"),
    r"(?i)\bpose[ _]?mode": ("pose",),
}


class Generator:
    def __init__(self, session: Session, seed: int, why_skipped: Callable[[Tool], str | None]) -> None:
        self.stumbles: dict[str, Stumbles] = defaultdict(Stumbles)  # by tool
        self._session, self._seed, self._why_skipped = session, seed, why_skipped
        self._scenes = Scenes(session)
        self._searches: dict[tuple[str, int], Search | Untested | Lost] = {}  # by tool and length of chain

    def case_for(self, tool: Tool) -> Case:
        """Raises `Untested` if no call succeeds, unless that is for want of the network."""
        search = self._search(tool, MAX_CHAIN)
        if search.best:
            return search.best.case
        if search.refused and (hazards.uses_network(tool) or OFFLINE.search(search.refusals[-1])):
            return search.refused[-1][0].model_copy(update={"fails": True})
        raise Untested(f"no generated call succeeded, so it needs a case; {search.complaint()}")

    def _search(self, tool: Tool, chain: int) -> Search:
        """The result depends on nothing that was searched before, so that every worker finds the same case."""
        if (tool.name, chain) not in self._searches:
            try:
                self._searches[tool.name, chain] = self._prepared(tool, chain) if chain else self._alone(tool)
            except (Untested, Lost) as error:
                self._searches[tool.name, chain] = error
        search = self._searches[tool.name, chain]
        if isinstance(search, Exception):
            raise search
        return search

    def _alone(self, tool: Tool) -> Search:
        search = self._in_scenes(tool)
        if not search.is_done and (described := discovery.described(self._session, tool)):
            second = self._in_scenes(described)
            if second.best and not (search.best and search.best.worth >= second.best.worth):
                self._session.tools[tool.name] = described
                return second
        return search

    def _in_scenes(self, tool: Tool) -> Search:
        scenes = self._scenes.all
        search = Search(self._session, tool, scenes[0], self._seed, self.stumbles[tool.name])
        waiting = scenes.copy()
        for tries in TRIES[: 1 if hazards.uses_network(tool) else len(scenes)]:
            scene = self._best_scene(search, waiting, is_first=waiting == scenes)
            if waiting != scenes and any(map(search.can_bind, scenes)) and not search.can_bind(scene):
                break
            waiting.remove(scene)
            search.run(scene, tries)
            if search.is_done or (not search.best and self._all_point_elsewhere(search)):
                return search
        asked = [
            mode for words, modes in MODES.items() if re.search(words, " ".join(search.refusals)) for mode in modes
        ]
        first = self._best_scene(search, scenes, is_first=True)
        for mode in [] if search.best else asked:
            with suppress(Skip):  # The scene has no object for that mode.
                search.run(replace(first, start=first.start.model_copy(update={"mode": mode})), TRIES[-1])
        return search

    def _best_scene(self, search: Search, scenes: list[Scene], is_first: bool) -> Scene:
        """First the scene with the most to break, and then those with the most to offer."""
        able = [scene for scene in scenes if search.can_bind(scene)]
        if self._session.config.blender.fixtures:
            return (able or scenes)[0]
        if able and is_first:
            return max(able, key=search.at_stake)
        return max(able or scenes, key=lambda scene: len({(thing["kind"], thing["type"]) for thing in scene.entities}))

    def _all_point_elsewhere(self, search: Search) -> bool:
        others = self._others(search.draft.tool)
        return bool(search.refusals) and all(preparations.named_in([text], others) for text in search.refusals)

    def _prepared(self, tool: Tool, chain: int) -> Search:
        alone = self._search(tool, 0)
        if alone.is_done or hazards.uses_network(tool) or (alone.best and not preparations.must_change(tool)):
            return alone
        tool = alone.draft.tool
        search = Search(self._session, tool, alone.draft.scene, self._seed, self.stumbles[tool.name])
        search.best, search.refused, search.refusals = alone.best, alone.refused.copy(), alone.refusals.copy()
        sequences = preparations.likely(alone.draft, alone.refusals, self._others(tool))
        for helpers in list(dict.fromkeys(map(tuple, sequences)))[:MAX_SETUPS]:
            try:
                scene, step, found = self._after(helpers, search, chain - 1)
            except (Untested, Lost, Skip):  # That is for the other tool's checks to report.
                continue
            search.draft.move_to(scene)
            preparations.hand_over(search.draft, step, found.returned)
            with suppress(Untested):  # The earlier call cannot be repeated.
                search.run(scene, TRIES_AFTER_SETUP)
            if search.is_done:
                break
        return search

    def _after(self, helpers: tuple[Tool, ...], search: Search, chain: int) -> tuple[Scene, Command, Found]:
        """The scene that the first helper's case leads to, and the others' calls with no arguments."""
        found = self._search(helpers[0], chain).best
        if not found:
            raise Untested
        step = Command(command=helpers[0].name, params=found.case.arguments)
        base = next(scene for scene in self._scenes.all if scene.start.fixture == found.case.fixture)
        if not (found.looks_up or found.case.setup):
            base = self._best_scene(search, self._scenes.all, is_first=True)
        setup = [*found.case.setup, step, *(Command(command=helper.name) for helper in helpers[1:])]
        start = base.start.model_copy(update={"setup": setup})
        entities = self._session.reset(start).entities
        given = [text for _, text in jsontree.strings(step.params)]
        known = {(thing["kind"], thing["name"]) for thing in base.entities}
        touched = [key for thing in entities if (key := (thing["kind"], thing["name"])) not in known or key[1] in given]
        return Scene(start, entities, base.ties, self._session.ask(Sockets()), frozenset(touched)), step, found

    def _others(self, tool: Tool) -> list[Tool]:
        return [
            other
            for other in self._session.tools.values()
            if other.name != tool.name
            and not (other.problem or other.is_batch or self._why_skipped(other) or hazards.of(other))
        ]
