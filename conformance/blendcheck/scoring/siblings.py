"""Finds the tool that an agent could take for another."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import takewhile

from blendcheck.scoring.reading import Reading
from blendcheck.scoring.words import GRAMMAR, VERBS, stems, vocabulary

_DETERMINERS = vocabulary("a all an any every many one several the this")


class Siblings:
    """Two tools are rivals only on clear evidence. To share a verb is none: `bake_texture` cannot bake physics."""

    def __init__(self, names: Iterable[str], readings: Mapping[str, Reading]) -> None:
        self._readings = readings
        self._words = {name: vocabulary(name) - GRAMMAR for name in names}
        self._named: dict[frozenset[str], list[str]] = defaultdict(list)
        for name, words in self._words.items():
            self._named[words].append(name)
        self._sent_from: dict[str, list[str]] = defaultdict(list)
        for name, reading in readings.items():
            for other, sentence in reading.siblings.items():
                if re.search(rf"{re.escape(other)}`? instead\b(?! of)", sentence):
                    self._sent_from[other].append(name)

    def rival(self, name: str) -> str | None:
        """A tool whose name says what this tool does, or else one that sends its callers here."""
        own = self._words[name]
        # A name with no verb, such as `batch`, does not say what the tool does. Its first sentence may.
        action = _opening(self._readings[name].lead) if own.isdisjoint(VERBS) else own
        if not action.isdisjoint(VERBS) and (others := [other for other in self._named[action] if other != name]):
            return others[0]
        senders = self._sent_from[name]
        return senders[0] if len(senders) == 1 else None


def _opening(lead: str) -> frozenset[str]:
    """The verb and its object: "Delete a keyframe from an object" deletes a keyframe, and no object."""
    words = [word for word in stems(lead) if word not in _DETERMINERS]
    return frozenset(takewhile(lambda word: word not in GRAMMAR, words))
