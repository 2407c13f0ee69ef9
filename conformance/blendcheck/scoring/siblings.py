"""Finds the tool that an agent is most likely to confuse with another."""

from collections import defaultdict
from collections.abc import Iterable

from blendcheck.scoring.words import GRAMMAR, stems

# A word in more names than this says little about any of them, and comparing them all is quadratic.
_COMMON = 40


class Siblings:
    def __init__(self, names: Iterable[str]) -> None:
        self.words = {name: frozenset(stems(name)) - GRAMMAR for name in names}
        self._by_word: dict[str, list[str]] = defaultdict(list)
        for name, words in self.words.items():
            for word in words:
                self._by_word[word].append(name)

    def nearest(self, name: str, lead: str) -> str | None:
        """The tool whose name is most nearly made of this tool's name and first sentence."""
        shared: dict[str, float] = defaultdict(float)
        for word in sorted(self.words[name].union(stems(lead))):
            others = self._by_word.get(word, ())
            if len(others) <= _COMMON:
                for other in others:
                    shared[other] += (2 if word in self.words[name] else 1) / len(self.words[other])
        shared.pop(name, None)
        best = max(shared, key=shared.__getitem__, default=None)
        return best if best and shared[best] >= 1 else None
