"""Finds the tool that an agent is most likely to confuse with another."""

from collections import defaultdict
from collections.abc import Iterable

from blendcheck.scoring.words import GRAMMAR, READING_VERBS, stems, vocabulary

# A word in more names than this says little about any of them, and comparing them all is quadratic.
_COMMON = 40


class Siblings:
    def __init__(self, names: Iterable[str]) -> None:
        self.words = {name: vocabulary(name) - GRAMMAR for name in names}
        self._by_word: dict[tuple[str, bool], list[str]] = defaultdict(list)
        for name, words in self.words.items():
            for word in words:
                self._by_word[word, _reads(words)].append(name)

    def nearest(self, name: str, lead: str) -> str | None:
        """Of the tools that also read, or also act, the one named most like this tool's name and first sentence."""
        shared: dict[str, float] = defaultdict(float)
        reads = _reads(self.words[name])
        for word in sorted(self.words[name].union(stems(lead))):
            others = self._by_word.get((word, reads), ())
            if len(others) <= _COMMON:
                for other in others:
                    shared[other] += (2 if word in self.words[name] else 1) / len(self.words[other])
        shared.pop(name, None)
        most = max(shared.values(), default=0)
        best = [other for other, share in shared.items() if share == most]
        return best[0] if most >= 1 and len(best) <= 2 else None  # Among many equals, any choice would be arbitrary.


def _reads(name_words: frozenset[str]) -> bool:
    return not name_words.isdisjoint(READING_VERBS)
