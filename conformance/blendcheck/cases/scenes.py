"""The scenes on which a case can be generated, and what there is to break in each."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from blendcheck.model.case import Case
from blendcheck.model.requests.entities import Sockets, Ties
from blendcheck.model.trace import Entity
from blendcheck.session.session import Session


@dataclass(frozen=True)
class Scene:
    """A start state and the things in it."""

    start: Case
    entities: list[Entity]
    ties: Counter[tuple[str, str]] = field(default_factory=Counter)  # how much hangs on each thing, by kind and name
    sockets: dict[str, dict[str, list[str]]] = field(default_factory=dict)  # by node, its inputs and outputs
    prepared: frozenset[tuple[str, str]] = frozenset()  # the things that the set-up calls made or were given

    def ties_of(self, entity: Entity) -> int:
        return self.ties[entity["kind"], entity["name"]]


class Scenes:
    def __init__(self, session: Session) -> None:
        self._session = session

    @cached_property
    def all(self) -> list[Scene]:
        """The user's fixtures in their order, or else the built-in ones that hold an object, smallest first."""
        config = self._session.config
        if config.blender.fixtures:
            return [self._of_fixture(name) for name in config.default_fixtures()]
        built_in = map(self._of_fixture, sorted(config.fixtures()))
        furnished = [scene for scene in built_in if any(entity["kind"] == "object" for entity in scene.entities)]
        plainest = config.default_fixtures()[0]
        return sorted(furnished, key=lambda scene: (scene.start.fixture != plainest, len(scene.entities)))

    def _of_fixture(self, name: str) -> Scene:
        state = self._session.reset(Case(fixture=name))
        ties = Counter({(kind, name): number for kind, name, number in self._session.ask(Ties())})
        return Scene(
            Case(fixture=name, mode=None if state.mode == "OBJECT" else "object"),
            state.entities,
            ties,
            self._session.ask(Sockets()),
        )
