"""Tells a fact from filler by its words. calibration/lexicon.py writes their weights."""

import json
import re
from pathlib import Path

LEXICON_FILE = Path(__file__).with_name("lexicon.json")
_WEIGHTS: dict[str, int] = json.loads(LEXICON_FILE.read_bytes())  # The weights are in tenths.
BASE = "(base)"
MARKS = {
    "(code)": re.compile(r"[{`=]|\w_\w|[a-z][A-Z]"),
    "(number)": re.compile(r"\d"),
    "(clause)": re.compile(r"[;(]"),
}


def terms(sentence: str, words: frozenset[str]) -> frozenset[str]:
    return words.union(mark for mark, pattern in MARKS.items() if pattern.search(sentence))


def odds_of_fact(sentence: str, words: frozenset[str]) -> float:
    """The log-odds that a sentence, whose stems are `words`, tells a caller something. Unknown words weigh nothing."""
    found = terms(sentence, words)
    return float(_WEIGHTS[BASE] + sum([_WEIGHTS.get(term, 0) for term in found]) / max(1, len(found)) ** 0.5) / 10
