"""Puts observed changes and refusals into the words of a description."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from blendcheck.model.change import Change, shape
from blendcheck.model.report import Refusal
from blendcheck.scoring.words import vocabulary

MAX_LISTED = 4
NOTHING_CHANGES = "nothing changes"
_VERBS = {"added": "add", "removed": "remove", "changed": "change"}
_CONTEXT = {"selected_objects": "the selection", "active_object": "the active object", "mode": "the mode"}
# For each of those, the words with which a description would disclose it.
_CONTEXT_WORDS = {"selected_objects": "select selection", "active_object": "active", "mode": "mode"}


def listed(items: Sequence[str], conjunction: str = "and") -> str:
    """`a, b and c`. A long list ends in "more"."""
    *first, last = [*items[:MAX_LISTED], "more"] if len(items) > MAX_LISTED + 1 else items
    return f"{', '.join(first)} {conjunction} {last}" if first else last


def cause_of(refusal: Refusal) -> str:
    """What was wrong with a refused call."""
    if refusal["sort"] == "schema":
        return "an argument that breaks the schema"
    given = re.sub(r"\[\d+\]", "", refusal["given"])
    return f"some calls with {given}" if refusal["sort"] in ("variant", "given") else given


def effects_of(changes: Iterable[Change]) -> list[str]:
    """In the form of a tool's `effects`."""
    return [f"{change['op']} {shape(change)}" for change in changes]


def actions(effects: Sequence[str], disclosed: frozenset[str] = frozenset()) -> str:
    """Such as "add meshes and change the selection", less what the stems in `disclosed` speak of. It may be empty."""
    objects: dict[str, dict[str, None]] = {verb: {} for verb in _VERBS.values()}
    parts: dict[str, dict[str, None]] = defaultdict(dict)
    for effect in effects:
        operation, _, path = effect.partition(" ")
        owner, part, *_ = [*re.findall(r"\w+", path), ""]
        if owner == "context":
            if part in _CONTEXT and disclosed.isdisjoint(vocabulary(_CONTEXT_WORDS[part])):
                objects["change"][_CONTEXT[part]] = None
        elif vocabulary(owner) <= disclosed or (part and vocabulary(part) <= disclosed):
            continue
        elif path == f"{owner}[]":
            objects[_VERBS[operation]][_spaced(owner)] = None
        elif not _only_follows_an_object(operation, path, effects):
            parts[owner][_spaced(part or "custom properties")] = None
    objects["change"] |= {f"the {listed(list(own))} of {_spaced(owner)}": None for owner, own in parts.items()}
    phrases = [f"{verb} {listed(list(things))}" for verb, things in objects.items() if things]
    return ", and ".join(phrases)


def _only_follows_an_object(operation: str, path: str, effects: Sequence[str]) -> bool:
    """An object that comes or goes also joins or leaves a collection, which needs no mention."""
    return path.endswith(".objects[]") and f"{operation} objects[]" in effects


def _spaced(name: str) -> str:
    return name.replace("_", " ")


def aftermath(left: Sequence[Change], touches_history: bool) -> str:
    """The state that a failure leaves, as the end of a line in a table of failure modes."""
    if left:
        done = actions(effects_of(left)) or "change what is selected or active"
        return f"it can still {done}{', and alter the undo history' if touches_history else ''}"
    return "the data stays as it was, but the undo history does not" if touches_history else NOTHING_CHANGES
