"""What the checks on a tool's work share: reading a reply by comparison, and `intends`."""

import functools
import re
from collections import Counter
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Any

from blendcheck.cases.experiments import Experiment, Experiments
from blendcheck.checks.rule import Rule
from blendcheck.checks.verdict import Verdict
from blendcheck.model import jsontree
from blendcheck.model.change import Change
from blendcheck.model.errors import CannotRun
from blendcheck.model.finding import Finding
from blendcheck.model.text import suggest
from blendcheck.session.observation import Observation

_DATABLOCK = re.compile(r'\w+\["(?:[^"\\]|\\.)*"(?P<library>, "(?:[^"\\]|\\.)*")?\]')
_TOKEN = re.compile(r"-?\d+(?:\.\d+)?(?:e-?\d+)?|\w+")
_NOISE = 2  # A random id or a time stamp does not always split into as many words.
_intendable: list[str] = []


def intendable(rule: Rule) -> Rule:
    """Let a tool's `intends` name this rule."""
    _intendable.append(rule.id)
    return rule


def verdict(lab: Experiments, findings: Iterable[Finding], passed: str) -> Verdict:
    """The worst finding of each cause, less those that the tool's config says it intends."""
    intended = lab.session.config.settings(lab.tool.name).intends
    for pattern in intended:
        if not any(fnmatchcase(rule, pattern) for rule in _intendable):
            where = f"{lab.session.config.path}: tools.{lab.tool.name}.intends"
            raise CannotRun(f"{where}: no rule {pattern!r} can be intended; {suggest(pattern, _intendable)}")
    kept: dict[tuple[str, str], Finding] = {}
    excused = set()
    for found in sorted(findings, key=lambda found: found["severity"] != "fail"):
        if found["rule"] in _intendable and any(map(functools.partial(fnmatchcase, found["rule"]), intended)):
            excused.add(found["rule"])
        else:
            kept.setdefault((found["cause"], found.get("key", "")), found)
    return Verdict(list(kept.values()), "; ".join([passed, *(f"{rule} is intended" for rule in sorted(excused))]))


def told(experiment: Experiment, what: str) -> str:
    """A finding's title."""
    return f"{experiment.when}, {what}" if experiment.when else what


def datablock(change: Change) -> str:
    """The path of the datablock that changed, or "" for a change of context."""
    found = _DATABLOCK.match(change["path"])
    return found[0] if found else ""


def is_linked(change: Change) -> bool:
    found = _DATABLOCK.match(change["path"])
    return bool(found and found["library"])


def says_the_same(other: Observation, good: Observation, again: Observation) -> bool:
    """Whether a reply tells the caller nothing that the good call's does not, whatever its language.

    What only repeats an argument is no news. Nor is what differs between `good` and `again`, two runs of one call.
    """
    usual, repeated, said = _story(good), _story(again), _story(other)
    for place in usual.keys() | said.keys():
        steady = usual.get(place, Counter()) & repeated.get(place, Counter())
        varying = (usual.get(place, Counter()) - steady).total()
        words = said.get(place, Counter())
        if steady - words or (words - steady).total() > varying + _NOISE * (varying > 0):
            return False
    return True


def mentions(seen: Observation, value: str | float) -> int:
    """How often the reply has this text or number in it."""
    if isinstance(value, str):
        return sum(text.count(value) for _, text in jsontree.strings(_content(seen)))
    return sum(words[_normal(str(value))] for words in _words(_content(seen)).values())


def _content(seen: Observation) -> Any:
    return seen.reply.text if seen.reply.body is None else seen.reply.body


def _story(seen: Observation) -> dict[jsontree.Path, Counter[str]]:
    """The words at each place in the reply, less the texts of the arguments."""
    given = Counter(word for text in seen.given for word in map(_normal, _TOKEN.findall(text)))
    return {
        place: Counter({word: count for word, count in words.items() if word not in given})
        for place, words in _words(_content(seen)).items()
    }


def _words(content: Any) -> dict[jsontree.Path, Counter[str]]:
    return {
        place: Counter(map(_normal, _TOKEN.findall(str(value)))) + Counter([""])  # An empty value is there too.
        for place, value in jsontree.walk(content)
        if not isinstance(value, dict | list)
    }


def _normal(word: str) -> str:
    return word.removesuffix(".0")
