"""Finds, from what the tools' calls did, the one call that hands each command to its handler."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from blendcheck.cases.cases import Cases
from blendcheck.client.tool import Tool, reads
from blendcheck.model.case import Case
from blendcheck.model.errors import CannotRun, Lost, Skip, Untested
from blendcheck.model.requests.dispatch import Collect, Dispatch, Watch
from blendcheck.model.vocabulary import words
from blendcheck.session.observation import Observation
from blendcheck.session.session import Session

BY_HAND = "docs/fixing.md shows how to add the transaction by hand"


class Dispatcher(NamedTuple):
    file: str  # relative to the add-on's folder
    span: tuple[int, ...]  # of the call, as in `Dispatch`
    command: str  # an expression that gives the command's name there
    in_package: bool
    direct: list[str]
    own_mode: list[str]


class Sample(NamedTuple):
    seen: Observation
    dispatches: list[Dispatch]


def find_dispatcher(session: Session, cases: Cases, progress: Callable[[int, int, str], None]) -> Dispatcher:
    """Every tool is called, whichever ones are checked: the patch applies to all of them."""
    tools = list(session.tools.values())
    working: list[tuple[Case, Observation]] = []
    for number, tool in enumerate(tools):
        progress(number, len(tools), tool.name)
        working += cases.successes(tool)
    places = shared_places([seen for _, seen in working])
    samples = [sample for case, seen in working for sample in _watch(session, seen.tool, case, places)]
    for place in reversed(places):
        here = [Sample(seen, [one for one in found if one["place"] == place]) for seen, found in samples]
        spans = {tuple(one["span"]) for _, found in here for one in found if one["operations"]}
        if len(spans) != 1:  # A line can hold several calls.
            continue
        span = spans.pop()
        here = [Sample(seen, [one for one in found if tuple(one["span"]) == span]) for seen, found in here]
        if command := _command_expression(here):
            in_package = any(one["inPackage"] for _, found in here for one in found)
            direct, own_mode = _sort_commands(session, here, command)
            return Dispatcher(place.rpartition(":")[0], span, command, in_package, direct, own_mode)
    raise CannotRun(f"none of the lines that all calls pass through ({', '.join(places)}) names the command; {BY_HAND}")


def shared_places(calls: list[Observation]) -> list[str]:
    """The add-on's lines that are on the stack during every operation, outermost first.

    Work that a tool puts off to a timer of its own has another outermost line, and is left out.
    """
    stacks = {(seen.tool.name, _frames(point["key"])) for seen in calls for point in seen.trace["points"]}
    roots = Counter(root for _, root in {(tool, stack[0]) for tool, stack in stacks if stack})
    if not roots or max(roots.values()) < 2:
        raise CannotRun(f"fewer than two tools were seen to change Blender through the same line; {BY_HAND}")
    root = roots.most_common(1)[0][0]
    shared = []
    for frames in zip(*(stack for _, stack in stacks if stack[:1] == (root,)), strict=False):
        if len(set(frames)) > 1:
            break
        shared.append(frames[0])
    if inside := [place for place in shared if not place.startswith(("../", "/", "<"))]:
        return inside
    raise CannotRun(f"the calls are dispatched outside the add-on, at {shared[-1]}; {BY_HAND}")


def _frames(key: str) -> tuple[str, ...]:
    """Outermost first, and without the operation's own line. A file's name may hold spaces."""
    return tuple(reversed(re.findall(r"(.+?:\d+)(?: |$)", key)[1:]))


def _watch(session: Session, tool: Tool, case: Case, places: list[str]) -> list[Sample]:
    """The case's call from object mode and from a mode of editing."""
    samples = []
    for mode in (None, case.mode if case.mode not in (None, "object") else "edit"):
        with suppress(Skip, Untested, Lost):
            session.reset(case.model_copy(update={"mode": mode}))
            session.ask(Watch(places))
            seen = session.call(tool, case.arguments)
            samples.append(Sample(seen, session.ask(Collect())))
    return samples


def _command_expression(samples: list[Sample]) -> str | None:
    """What is always there, stays the same for a tool, and differs between tools. A request's id is not."""
    everywhere = [set(one["texts"]) for _, found in samples for one in found]
    scores = {}
    for expression in set.intersection(*everywhere):
        by_tool: dict[str, list[set[str]]] = defaultdict(list)
        for seen, found in samples:
            by_tool[seen.tool.name].append({one["texts"][expression] for one in found})
        steady = {tool: set.intersection(*calls) for tool, calls in by_tool.items() if len(calls) > 1}
        if len(distinct := set().union(*steady.values())) > 1:
            alike = sum(any(set(words(tool)) == set(words(text)) for text in texts) for tool, texts in steady.items())
            scores[expression] = (len(distinct), alike, "." not in expression, -len(expression), expression)
    return max(scores, key=scores.__getitem__, default=None)


def _sort_commands(session: Session, samples: list[Sample], expression: str) -> tuple[list[str], list[str]]:
    """The commands to call directly, and those to run in the artist's mode. In doubt, a command is neither."""
    sent_by: dict[str, set[str]] = defaultdict(set)
    work: dict[str, list[Observation]] = defaultdict(list)
    for seen, found in samples:
        for one in found:
            if seen.reply.ok:
                sent_by[one["texts"][expression]].add(seen.tool.name)
            if one["operations"] or len(found) == 1:
                work[one["texts"][expression]].append(seen)
    direct, own_mode = [], []
    for command in sorted(sent_by):
        successes = [seen for seen in work[command] if seen.reply.ok]
        changes_data = any(seen.data_changes for seen in successes)
        if not successes and len(sent_by[command]) < 2:
            continue
        # With no work of its own, it is something that the front sends along, such as a ping.
        if all(_needs_no_transaction(session, seen) for seen in successes):
            direct.append(command)
        elif all(seen.before.mode != "OBJECT" for seen in successes) or (
            not changes_data and any(map(_sets_context, successes))
        ):
            own_mode.append(command)
    return direct, own_mode


def _needs_no_transaction(session: Session, seen: Observation) -> bool:
    if session.config.settings(seen.tool.name).undo in ("history", "none") or seen.replaced_file:
        return True
    if seen.only_walks_the_history or seen.is_only_for_the_interface:
        return True
    if seen.tool.seems_read_only:
        return not seen.data_changes
    has_reading_verb = any(reads([word]) for word in seen.tool.words) and not seen.tool.may_change
    return has_reading_verb and not (seen.changes or seen.trace["points"])


def _sets_context(seen: Observation) -> bool:
    """Whether a call that changed no data is there to set the mode or the selection of objects."""
    points = seen.trace["points"]
    if seen.after.mode == "OBJECT" and any("EDIT" in point["values"] for point in points):
        return False  # It goes to edit mode by itself, where it found nothing to do.
    if seen.before.mode == "OBJECT":
        return bool(seen.changes)
    # An exporter may leave edit mode too, but not as the last thing that it does.
    return seen.before.mode != seen.after.mode and any("mode" in point["name"] for point in points[-1:])
