"""Turns a reading into the numbers, each from 0 to 1, that the estimate weighs. None of them grows with mere length."""

from functools import lru_cache
from math import log1p

from tdqs import ContextSignals

from blendcheck.scoring.cues import Kind
from blendcheck.scoring.reading import Reading
from blendcheck.scoring.words import READING_VERBS, vocabulary

ENOUGH_PARAMETERS = 4  # A description that explains this many parameters well gets full credit for them.
# These parameter names tell a caller nothing about what to pass.
_CATCH_ALL = {"action", "args", "arguments", "body", "data", "input", "operation", "options", "params", "payload"}
_CONDITIONS = vocabulary("but if never no not nothing once only otherwise so unless until when whether without")


@lru_cache(maxsize=4096)
def _saturate(amount: float, enough: float) -> float:
    return min(1.0, log1p(amount) / log1p(enough))


def unexplained(reading: Reading) -> list[str]:
    """The parameters that neither the schema nor the description explains."""
    return [name for name, text in reading.parameters.items() if not text and name not in reading.explained]


def features(reading: Reading, signals: ContextSignals) -> dict[str, float]:
    def said(kind: Kind, enough: int = 1) -> float:
        return _saturate(len(reading.says.get(kind, ())), enough)

    total = len(reading.parameters)
    # A parameter that the prose at least names is half explained.
    gaps = sum(0.5 if name in reading.mentioned else 1 for name in unexplained(reading))
    depth = sum(_saturate(len(words), 5) for words in reading.explained.values())
    return {
        "verb": float(bool(reading.verb)),
        "detail": _saturate(reading.detail, 6),
        "phrases": _saturate(reading.phrases, 3),
        "substance": _saturate(reading.content, 6),
        "content": _saturate(reading.content + reading.ordinary, 40),
        "links": _saturate(len(reading.links), 20),
        "statements": _saturate(reading.statements, 3),
        "conditions": min(3, len(reading.links & _CONDITIONS)) / 3,
        "variety": _saturate(len(reading.says), 6),
        "when": said("when"),
        "alternative": said("alternative"),
        "sibling": float(bool(reading.siblings)),
        "prerequisite": said("prerequisite"),
        "returns": said("returns"),
        "result": max(said("returns"), float(signals.has_output_schema)),
        "failure": said("failure"),
        "aftermath": said("aftermath"),
        "effect": said("effect", 2),
        "limit": said("limit", 2),
        "rule": said("rule", 3),
        "format": said("format", 2),
        "no_catch_all": float(_CATCH_ALL.isdisjoint(unexplained(reading))),
        "annotations": float(signals.has_annotations),
        "reads": float(signals.annotation_values.read_only or reading.verb in READING_VERBS),
        "simple": 1 - _saturate(total, 10),
        "no_parameters": float(not total),
        "described": signals.params_with_descriptions / total if total else 1.0,
        "mentioned": len(reading.mentioned) / total if total else 0.0,
        "covered": 1 - gaps / total if total else 1.0,
        "few_gaps": 1 - _saturate(gaps, 8),
        "meaning": min(1.0, depth / min(total, ENOUGH_PARAMETERS)) if total else 0.0,
        "no_idle": 1 - _saturate(reading.idle_words / 10, 6),
        "brief": 1 - _saturate(max(0, reading.words - 30) / 30, 10),
    }
