"""Makes a case's call again with one thing different: the scene, a value, a text, or what came before it."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from blendcheck.cases import alterations
from blendcheck.cases.alterations import Alteration
from blendcheck.cases.log import CallLog
from blendcheck.client.tool import Tool
from blendcheck.model.case import Case
from blendcheck.model.change import Change
from blendcheck.model.errors import Lost, Skip, Untested
from blendcheck.model.requests import addon, inventory
from blendcheck.model.requests.inventory import Inventory
from blendcheck.model.requests.situations import BYSTANDER, ODD_NAME, Arrange, PushStep, Situation
from blendcheck.session import history
from blendcheck.session.edits import Edit
from blendcheck.session.observation import Observation, data_only
from blendcheck.session.session import Session

LIVED_IN = "lived_in"  # the built-in scene that has the things of `TIDY` among many awkward neighbours
TIDY = "studio"
PHRASES: dict[Situation, str] = {
    "focused": "with the named object selected and active",
    "distracted": f"with another object, {BYSTANDER!r}, selected and active",
    "unselected": "with nothing selected or active",
    "at-work": "with the cursor, frame, engine and tool settings not at their defaults",
    "shared": f"when the object shares its data with {BYSTANDER!r}",
    "linked": "when what it names is linked from a library",
    "hidden": "when the object is hidden",
    "excluded": "when the object is in an excluded collection",
    "rotation-mode": "when the object or bone has another rotation mode",
    "animated": "when the object has keyframes",
    "empty-slot": "when the object has an empty material slot",
    "referenced": "when a driver reads the part that it names",
    "translated": "when the default nodes have translated names",
    "renamed": "when the object's name has spaces, quotes and other alphabets in it",
    "busy": "when Blender is busy for longer than the add-on waits",
}


@dataclass
class Experiment:
    """One call, with the inventory on either side of it."""

    when: str  # what is special about it, as the start of a sentence; empty for the case's own call
    seen: Observation
    work: list[Change]  # its changes to data, less the keyed values that only followed a change of frame
    before: Inventory
    after: Inventory
    situation: str = ""
    unsaved: list[Change] = field(default_factory=list)  # what then differs once the file is saved and reopened
    disabled: bool = False  # It switched Blender's add-ons off.


class Experiments:
    """The experiments on one case. Each is made when a check first asks for it, and then shared."""

    def __init__(self, session: Session, tool: Tool, case: Case, log: CallLog) -> None:
        self.session, self.tool, self.case, self.log = session, tool, case, log
        self._made: dict[str, Experiment | None] = {}
        self.crashes: list[tuple[str, Lost]] = []

    @cached_property
    def plain(self) -> Experiment:
        """The case's own call. Like every experiment, it follows a file load."""
        self.session.reset(self.case, reload=True)
        self.session.ask(inventory.AddNeighbour())
        return self._reopened(self._call("", self.case.arguments))

    def working(self) -> Experiment:
        """The case's own call. Raises `Untested` if it fails."""
        self.log.first(self.tool, self.case)
        if not self.plain.seen.reply.ok:
            raise Untested(f"the call was refused when it was made again: {self.plain.seen.reply.summary()}")
        return self.plain

    def situated(self, *situations: Situation) -> list[Experiment]:
        """The call in each of these situations that can concern it."""
        made = (self._once(PHRASES[each], functools.partial(self.anew, each)) for each in situations)
        return list(filter(None, made))

    def anew(self, situation: Situation, arguments: dict[str, Any] | None = None) -> Experiment:
        """Make the call in a situation, even if it has been made before. Raises `Skip` if that cannot concern it."""
        good = self.plain.seen
        things = [use.entity for use in good.lookups if use.entity]
        renders = any(point["name"].startswith("render.") for point in good.trace["points"])
        is_ready = not good.replaced_file and self.session.reset(self.case).mode == "OBJECT"
        if not (is_ready and self.session.ask(Arrange(situation=situation, things=things, renders=renders))):
            raise Skip(situation)
        self.session.refresh()
        arguments = arguments or self.case.arguments
        if situation == "renamed":
            arguments = alterations.renamed(good, ODD_NAME)
        made = self._call(PHRASES[situation], arguments, situation)
        return self._reopened(made) if situation == "linked" else made

    def in_scene(self, fixture: str, call: Observation) -> list[Experiment]:
        """A call that was made elsewhere, in a built-in scene, if that has all that it names."""
        when = f"in the scene {fixture}"

        def make() -> Experiment:
            # An edit in the set-up is written for the case's own scene.
            if call.replaced_file or any(isinstance(step, Edit) for step in self.case.setup):
                raise Skip(when)
            there = self.session.reset(self.case.model_copy(update={"fixture": fixture})).entities
            if not alterations.has_all(there, call):
                raise Skip(when)
            made = self._call(when, call.arguments, fixture)
            return self._reopened(made) if call is self.plain.seen else made

        return list(filter(None, [self._once(when, make, key=repr(call.arguments))]))

    def among_neighbours(self, good: Observation) -> list[Experiment]:
        """A call that has worked in the case's scene, in the lived-in one."""
        return self.in_scene(LIVED_IN, good) if self.case.fixture != LIVED_IN else []

    def altered(self, alteration: Alteration, situation: Situation | None = None) -> Experiment | None:
        """The call with another value for one argument. None if it crashed."""

        def make() -> Experiment:
            if situation:
                return self.anew(situation, alteration.arguments)
            self.session.reset(self.case)
            return self._call(alteration.when, alteration.arguments)

        return self._once(alteration.when, make)

    @cached_property
    def sequence(self) -> list[Experiment]:
        """The call, and then the same call after an undo, after its own call, and after an undo and a redo."""
        session, made = self.session, []

        def call(when: str) -> None:
            made.append(self._call(when, self.case.arguments, "sequence"))

        def undo() -> None:
            if not made[-1].seen.steps_added:
                session.ask(PushStep())
            session.move("undo")

        try:
            session.reset(self.case, reload=True)
            call("after a file load")
            if made[0].seen.replaced_file:
                call("after its own call")
                return made
            undo()
            call("after an undo")
            call("after its own call")
            undo()
            session.move("redo")
            call("after an undo and a redo")
        except Lost as error:
            self.crashes.append(("when it is repeated around an undo", error))
        return made

    def difference(self, one: Observation, other: Observation) -> list[Change] | None:
        """How the states after two calls differ. None if Blender has crashed since either."""
        if self.session.is_current(one) and self.session.is_current(other):
            return self.session.diff(one.after, other.after)
        return None

    def _once(self, when: str, make: Callable[[], Experiment], key: str = "") -> Experiment | None:
        key += when
        if key not in self._made:
            self._made[key] = None
            try:
                self._made[key] = make()
            except Lost as error:
                self.crashes.append((when, error))
            except (Skip, Untested):  # It does not concern this call, or the case's set-up does not work there.
                pass
        return self._made[key]

    def _call(self, when: str, arguments: dict[str, Any], situation: str = "") -> Experiment:
        session = self.session
        before = session.ask(inventory.Take())
        seen = session.call(self.tool, arguments)
        disabled = seen.replaced_file and not session.ask(addon.IsEnabled())
        work = seen.data_changes
        if any(point["name"] in ("frame_set", "frame_current") for point in seen.trace["points"]):
            work = history.unkeyed(session, work)
        return Experiment(when, seen, work, before, session.ask(inventory.Take()), situation, disabled=disabled)

    def _reopened(self, made: Experiment) -> Experiment:
        session, seen = self.session, made.seen
        if seen.reply.ok and seen.data_changes and not seen.replaced_file and session.ask(inventory.Reopen()):
            made.unsaved = history.unkeyed(session, data_only(session.diff(seen.after, session.refresh())))
        else:
            session.refresh()  # The next call must not meet the neighbour's handlers.
        return made


_latest: Experiments | None = None  # Only one case's are kept, since each holds snapshots.


def on(session: Session, tool: Tool, case: Case, log: CallLog) -> Experiments:
    global _latest
    if not _latest or (_latest.log, _latest.tool.name, _latest.case) != (log, tool.name, case):
        _latest = Experiments(session, tool, case, log)
    return _latest
