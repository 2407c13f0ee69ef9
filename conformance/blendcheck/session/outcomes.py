"""Learns how each tool's failures and successes read, for the many servers that report a failure as a plain reply.

A reply is a known failure if it passes on an exception that the probe saw, or if the call named things that do not
exist and changed nothing. It is a known success if the call changed data and nothing speaks against it. Any other reply
is judged by the marks that it shares with those. No word has a meaning here.
"""

import dataclasses
import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from blendcheck.client.reply import Reply
from blendcheck.model import jsontree
from blendcheck.model.trace import FAULT_MESSAGE, Entity, Trace
from blendcheck.session.observation import Observation

ABSENT = "NoSuchThing"
MAX_DEPTH = 3
MAX_EXAMPLES = 50
MIN_MESSAGE = 6  # A shorter exception message could be in a reply by chance.
Mark = tuple[str, str]  # a place in the reply, and how the value there reads; empty if only its presence counts
Marks = frozenset[Mark]


@dataclass
class _Examples:
    failures: set[Marks] = field(default_factory=set)
    successes: set[Marks] = field(default_factory=set)
    unknown_names: Marks | None = None  # of the reply to a call that could not succeed
    unknown_names_with_debris: Marks | None = None  # the same, from a call that changed something on its way
    controls: set[tuple[jsontree.Path, ...]] = field(default_factory=set)  # where unknown names have been tried
    flags_failures: bool = False  # Blender's refusal of unknown names came back with `isError`.


class Outcomes:
    def __init__(self) -> None:
        self._examples: dict[str, _Examples] = defaultdict(_Examples)  # by tool
        self._has_envelopes = False

    def control_for(self, tool: str, arguments: dict[str, Any], entities: list[Entity]) -> dict[str, Any] | None:
        """The arguments with an unknown name for each name in the scene, if such a call would teach something."""
        examples = self._examples[tool]
        if self._has_envelopes or examples.unknown_names or examples.unknown_names_with_debris:
            return None
        names = {entity["name"] for entity in entities}
        paths = tuple(path for path, text in jsontree.strings(arguments) if text in names)
        if not paths or paths in examples.controls:
            return None
        examples.controls.add(paths)
        for path in paths:
            arguments = jsontree.replaced(arguments, path, ABSENT)
        return arguments

    def note_control(self, seen: Observation) -> None:
        """A control that made something of the unknown name has succeeded, and teaches nothing."""
        examples, marks = self._examples[seen.tool.name], marks_of(seen.reply, seen.arguments)
        examples.successes.discard(marks)
        examples.flags_failures = seen.reply.is_error and bool(seen.trace["sites"])
        was_not_found = any(lookup["name"] == ABSENT and not lookup["found"] for lookup in seen.trace["lookups"])
        if not (seen.changes or seen.files):
            examples.unknown_names = marks
        elif was_not_found and not any(ABSENT in text for _, text in jsontree.strings(seen.changes)):
            examples.unknown_names_with_debris = marks

    def judge(self, tool: str, arguments: dict[str, Any], reply: Reply, trace: Trace, changed: bool | None) -> Reply:
        """The reply, turned into a failure if it is one. `changed` is None if the call's changes were not measured."""
        self._has_envelopes = self._has_envelopes or reply.enveloped
        if reply.enveloped or reply.is_error:
            return reply
        examples, marks = self._examples[tool], marks_of(reply, arguments)
        # A tool that flags its failures, and has done some work instead, has got past any exception that it quotes.
        has_worked = reply.body is not None and changed is not False and not trace["fired"]
        has_recovered = examples.flags_failures and has_worked and not examples.successes
        if not reply.ok or (not has_recovered and _follows_an_exception(reply, marks, trace, examples, changed)):
            _keep(examples.failures, marks)
            return dataclasses.replace(reply, ok=False)
        if _is_like_a_failure(marks, examples, by_wording=True):
            return dataclasses.replace(reply, ok=False)
        if changed is None:
            return reply
        if changed:
            _keep(examples.successes, marks)
            return reply
        # An empty result reads the same for any name. So does a refusal, but that is not flagged as a success.
        if jsontree.follow(reply.body, "success") is True and all(lookup["found"] for lookup in trace["lookups"]):
            return reply
        is_as_for_unknown_names = marks == examples.unknown_names and marks not in examples.successes
        if is_as_for_unknown_names or _is_like_a_failure(marks, examples, by_wording=False):
            return dataclasses.replace(reply, ok=False, is_doubtful=True)
        return reply


def marks_of(reply: Reply, arguments: dict[str, Any]) -> Marks:
    """A reply's keys and wording, with the call's own texts and all numbers blanked out."""
    given = sorted({text for _, text in jsontree.strings(arguments) if text}, key=len, reverse=True)
    blank = re.compile("|".join([*(rf"(?<!\w){re.escape(text)}(?!\w)" for text in given), r"-?\d[\d.e-]*"]))
    marks: set[Mark] = set()
    for path, value in jsontree.walk(reply.text if reply.body is None else reply.body):
        if len(path) <= MAX_DEPTH:
            place = ".".join(part for part in path if isinstance(part, str))
            if place:
                marks.add((place, ""))
            if isinstance(value, bool):
                marks.add((place, str(value)))
            elif isinstance(value, str):
                marks.update((place, wording) for wording in _wordings(blank.sub("_", value[:300])))
    return frozenset(marks)


def _wordings(text: str) -> set[str]:
    """The whole text, its first two words, and what leads up to its first colon."""
    lead, colon, _ = text.partition(":")
    return {text, " ".join(text.split()[:2]), lead if colon else ""} - {"", "_"}


def _follows_an_exception(reply: Reply, marks: Marks, trace: Trace, examples: _Examples, changed: bool | None) -> bool:
    """Whether the reply is the answer to an exception. One that is much like a success only mentions it."""
    messages = {error["message"].splitlines()[-1] for error in trace["raised"] if len(error["message"]) >= MIN_MESSAGE}
    messages |= {FAULT_MESSAGE} if trace["fired"] else set()
    texts = jsontree.strings(reply.text if reply.body is None else reply.body)
    places = [path for path, text in texts if any(message in text for message in messages)]
    has_given_up = changed is False and any(error["planned"] for error in trace["raised"])
    if examples.successes and (places or trace["fired"] or has_given_up):
        return not any(_is_much_like(marks, success) for success in examples.successes)
    return any(int not in map(type, path) for path in places)  # A list holds warnings.


def _is_much_like(marks: Marks, success: Marks) -> bool:
    keys = {mark for mark in success if not mark[1]}
    if not keys:
        return marks == success or bool(marks & success)
    return keys <= marks and 2 * len(marks & success) > len(success)


def _is_like_a_failure(marks: Marks, examples: _Examples, by_wording: bool) -> bool:
    """Whether it has a mark that only the tool's failures have, and none that only its successes have."""
    if not examples.successes:
        return False
    failing = frozenset().union(*examples.failures, examples.unknown_names or ())
    untidy = examples.unknown_names_with_debris
    if untidy and not any(_is_much_like(untidy, success) for success in examples.successes):
        failing |= untidy
    succeeding = frozenset().union(*examples.successes)
    shared = {mark for mark in marks & (failing - succeeding) if mark[1] or not by_wording}
    return bool(shared) and not marks & (succeeding - failing)


def _keep(examples: set[Marks], marks: Marks) -> None:
    if len(examples) < MAX_EXAMPLES:
        examples.add(marks)
