"""A call that fails while an artist is at work keeps their steps, their redo and their unpushed edits."""

from weakref import WeakKeyDictionary

from blendcheck.checks.rule import Rule, crash
from blendcheck.checks.rules import debris
from blendcheck.client.tool import Tool
from blendcheck.model import jsontree
from blendcheck.model.case import Case
from blendcheck.model.errors import Lost
from blendcheck.model.finding import Finding
from blendcheck.model.requests.artist import Work
from blendcheck.model.requests.history import Direction
from blendcheck.model.trace import Point
from blendcheck.session.history import undoable
from blendcheck.session.observation import State, data_only
from blendcheck.session.session import Session

_FIX = "reverse each change on the datablocks themselves; do not replace them with copies"
HISTORY = Rule(
    "debris.history",
    "after a failed call, undo or redo gives another state than it would have",
    _FIX,
    "lost-data",
    transaction=True,
)
REPLACED = Rule(
    "debris.replaced",
    "a failed call replaces a datablock with a copy, which can crash the next undo",
    _FIX,
    "crash",
    "warn",
    transaction=True,
)
WALKS_AFTER_A_REPLACEMENT = 3
_WALK: tuple[tuple[Direction, int], ...] = (("undo", 2), ("redo", 3))
_last_walk: WeakKeyDictionary[Session, tuple[object, list[State]]] = WeakKeyDictionary()


def examine(session: Session, tool: Tool, case: Case, fault: Point | None = None) -> Finding | None:
    """Make a call that is known to fail cleanly again, in a history like an artist's, and then walk through that."""
    if session.reset(case).mode != "OBJECT":  # The other modes keep undo steps of their own kinds.
        return None
    try:
        found = _examine(session, tool, case, fault)
    except Lost as error:
        found = crash(error)
    if found:
        found["title"] = f"with earlier steps, a pending redo and unpushed edits, {found['title']}"
    return found


def _examine(session: Session, tool: Tool, case: Case, fault: Point | None) -> Finding | None:
    edited = _start_work(session, case)
    failed = session.call(tool, case.arguments, fault)
    if failed.reply.ok:
        return None
    if found := debris.left_by(session, failed):
        return found
    kept = {entity["uid"] for entity in session.refresh().entities}
    replaced = [entity for entity in failed.before.entities if entity["uid"] not in kept]
    walked = _walk(session)
    start, *undisturbed = _undisturbed_walk(session, case, edited)
    from_the_load = {change["path"] for change in session.diff(start, failed.before)}
    for state, expected in zip(walked, undisturbed, strict=True):
        changes = data_only(undoable(session.diff(expected, state)))
        if different := [change for change in changes if change["path"] not in from_the_load]:
            return HISTORY.broken_by(failed, changes=different)
    if not replaced:
        return None
    # Whether undo survives that depends on where the copies lie in memory, so one walk that went well proves little.
    for _ in range(WALKS_AFTER_A_REPLACEMENT):
        _start_work(session, case)
        session.call(tool, case.arguments, fault)
        _walk(session)
    title = f"a failed call replaces the {replaced[0]['kind']} {replaced[0]['name']!r} with a copy"
    return REPLACED.broken_by(failed, title)


def _undisturbed_walk(session: Session, case: Case, edited: list[str]) -> list[State]:
    """The start and the ends of the same history with no call in it. The next call often has the same one."""
    key = (session.state.launch, case.fixture, case.setup, case.mode, edited)
    if session not in _last_walk or _last_walk[session][0] != key:
        _start_work(session, case)
        _last_walk[session] = key, [session.state, *_walk(session)]
    return _last_walk[session][1]


def _start_work(session: Session, case: Case) -> list[str]:
    session.reset(case)
    edited = session.ask(Work([text for _, text in jsontree.strings(case.arguments)]))
    session.refresh(at_start=True)
    return edited


def _walk(session: Session) -> list[State]:
    """The states at the two ends of the history."""
    states = []
    for direction, presses in _WALK:
        for _ in range(presses):
            session.move(direction, look=False)
        states.append(session.refresh())
    return states
