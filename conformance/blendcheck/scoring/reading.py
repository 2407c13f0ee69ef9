"""Finds what a description says. A cue such as "use when" counts only if its sentence also has specific words."""

import re
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any

from tdqs import ToolDefinition

from blendcheck.scoring.cues import CUES, Kind, Needs
from blendcheck.scoring.lexicon import odds_of_fact
from blendcheck.scoring.sentences import sentences
from blendcheck.scoring.words import (
    EMPTY,
    GRAMMAR,
    OPERATIONAL,
    ORDINARY,
    PRAISE,
    READING_VERBS,
    opening_verb,
    stems,
    vocabulary,
)

_IDENTIFIER = re.compile(r"\w+(?:[.-]\w+)*")
_PLAIN_WORD = re.compile(r"[A-Za-z][a-z]*")
_LITERAL = re.compile(r"[{\[`=$]|\d|\b[A-Z]+_[A-Z]|[a-z]_[a-z]|\"\w|\s'\w")
_STRUCTURE = re.compile(r"\{[^{}]*[:,]|\[[^\[\]]*,|\w=\S|\w ?\| ?\w|\d ?(?:-|\.\.|to) ?\d|YYYY")
_ENTRY = re.compile(r"[`*]*(\w+)[`*]*(?: \([^)]{0,60}\))?(?::| [-\u2013—] )")
_ERROR_ENTRY = re.compile(r"`?[A-Z][A-Z0-9]*_[A-Z0-9_]+`?(?::| [-\u2013—]+ )")
_ADDRESS = re.compile(r"(?:\b(?:GET|POST|PUT|PATCH|DELETE) /?|https?://)\S*[/.]\S*")
_PREFACE = re.compile(r"(?i:free|paid|no charge|read.only|deprecated|optional)\.")
_HEDGE = re.compile(
    r"\b(?:(?:as|if|when|where) (?:needed|necessary|appropriate|applicable|required|relevant)"
    r"|(?:may|might) (?:apply|occur|vary|happen|exist))\b"
)
_HEDGE_WORDS = frozenset(stems("needed necessary appropriate applicable required relevant may might"))
_ORDER = frozenset(stems("before after first then from via"))
_GUIDANCE: set[Kind] = {"when", "alternative", "prerequisite"}
_FILLER = EMPTY - ORDINARY
_FILLER_ODDS = -0.5  # A sentence with lower log-odds of being a fact is filler, whatever its cues.
_FACT_ODDS = 2.0  # A sentence with at least these log-odds earns credit without a cue.
_LABELS = GRAMMAR | vocabulary("id name")
_KEYWORDS = frozenset(CUES) - GRAMMAR


@dataclass
class Reading:
    """What a description says. A sentence "earns credit" if it tells a caller something that was not yet said."""

    lead: str = ""  # The first sentence that says what the tool does.
    verb: str = ""  # The stem of the verb that opens the lead.
    detail: int = 0  # How many words the lead adds to the tool's name.
    phrases: int = 0  # How many things the lead names after a grammar word, as in "a layer" or "by id".
    words: int = 0
    content: int = 0  # How many different specific words the sentences that earned credit have.
    ordinary: int = 0  # How many words of `ORDINARY` they have.
    links: set[str] = field(default_factory=set)  # Their grammar words that lead to a specific one: "if locked".
    statements: int = 0  # How many sentences after the lead earned credit.
    says: dict[Kind, list[str]] = field(default_factory=dict)  # The sentences that make each kind of statement.
    siblings: dict[str, str] = field(default_factory=dict)  # The other tools that it names, each with its sentence.
    parameters: dict[str, str] = field(default_factory=dict)  # Each parameter, with its description in the schema.
    mentioned: set[str] = field(default_factory=set)  # The parameters that the description refers to.
    explained: dict[str, frozenset[str]] = field(default_factory=dict)  # The words that it adds to each one's schema.
    idle: list[str] = field(default_factory=list)  # The sentences that are padding.
    idle_words: int = 0
    # The rest serves only the advice, and does not move a score.
    entries: dict[str, str] = field(default_factory=dict)  # Each parameter's lines in a list of arguments.
    remarks: list[str] = field(default_factory=list)  # The prose after the lead, less padding and headed sections.
    has_returns_section: bool = False


def read(tool: ToolDefinition, tool_names: Container[str]) -> Reading:
    reader = _Reader(tool, tool_names)
    for heading, sentence in sentences(tool.description or ""):
        reader.take(heading, sentence)
    return reader.reading


def _parameters(schema: Mapping[str, Any] | None) -> dict[str, str]:
    properties = (schema or {}).get("properties")
    if not isinstance(properties, dict):
        return {}
    texts = {name: value.get("description") if isinstance(value, dict) else None for name, value in properties.items()}
    return {name: text.strip() if isinstance(text, str) else "" for name, text in texts.items()}


class _Reader:
    def __init__(self, tool: ToolDefinition, tool_names: Container[str]) -> None:
        self.name = tool.name
        self.tool_names = tool_names
        self.reading = Reading(parameters=_parameters(tool.input_schema))
        self.parameter_words = {name: vocabulary(name) for name in self.reading.parameters}
        self.name_words = vocabulary(tool.name)
        self.said = set(self.name_words)
        self.subject = self.said.union(*self.parameter_words.values()) - EMPTY
        self.seen: set[frozenset[str]] = set()
        self.entry: str | None = None  # The parameter whose entry in a list of arguments is being read.

    def take(self, heading: str, sentence: str) -> None:
        reading = self.reading
        # URLs and REST routes are left out, because they tell a caller nothing.
        prose = _ADDRESS.sub("", sentence) if "/" in sentence else sentence
        identifiers = _IDENTIFIER.findall(prose)
        named = dict.fromkeys(filter(self.tool_names.__contains__, identifiers))
        siblings = [name for name in named if self._is_sibling(name, sentence)]
        ordered = stems(" ".join([word for word in identifiers if word not in siblings]) if siblings else prose)
        words = frozenset(ordered)
        new = words - EMPTY - self.said
        reading.words += len(identifiers)
        entry = _ENTRY.match(sentence)
        if entry and entry[1] in reading.parameters:
            self.entry = entry[1]
        elif entry or not heading.lower().startswith(("arg", "param")):
            self.entry = None

        self._note_section(heading, sentence)
        if self.entry and reading.lead:
            self._explain(self.entry, words)
            return
        odds = odds_of_fact(prose, words)
        is_hollow = _is_hollow(sentence, words, len(new))
        ordered = _without_empty_tail(ordered)
        meant = frozenset(ordered)
        is_plain_fact = bool(odds >= _FACT_ODDS and new and words & GRAMMAR)  # Without grammar it is a list of terms.
        gist = words.union(siblings)
        is_repeat = gist in self.seen
        is_lead = not reading.lead and not _PREFACE.fullmatch(sentence) and not _is_in_error_table(heading, sentence)
        if is_lead:
            self._lead(sentence, ordered, identifiers)
            if not is_hollow:
                self._state(heading, sentence, words, meant, siblings)
            earned = True
        elif is_hollow or is_repeat or (odds < _FILLER_ODDS and not siblings):
            earned = False
        elif earned := self._state(heading, sentence, words, meant, siblings) or is_plain_fact:
            reading.statements += 1
            for name in reading.parameters.keys() & identifiers:
                self._explain(name, new)
        self.seen.add(gist)

        if earned:
            self._credit(ordered, meant, new, is_hollow)
        elif identifiers and (is_hollow or (not new and (odds < _FACT_ODDS or is_repeat))):
            reading.idle.append(sentence)
            reading.idle_words += len(identifiers)
            return
        if reading.lead and not is_lead and not heading:
            reading.remarks.append(sentence)

    def _note_section(self, heading: str, sentence: str) -> None:
        """In a list of arguments, a sentence such as "Range: 0 to 1" belongs to the parameter before it."""
        reading = self.reading
        reading.has_returns_section |= heading.lower().startswith("return")
        name = self.entry
        if not name and heading.lower().startswith(("arg", "param")):
            name = next(reversed(reading.entries), None)
        if name:
            reading.entries[name] = f"{reading.entries.get(name, '')} {sentence}".lstrip()

    def _credit(self, ordered: list[str], words: frozenset[str], new: frozenset[str], is_hollow: bool) -> None:
        """Count the words of a sentence that earned credit. Up to two ordinary words count for each specific one."""
        reading = self.reading
        reading.content += len(new)
        if not is_hollow:
            reading.ordinary += min(2 * len(new), len((words & ORDINARY) - self.said))
            reading.links |= _links(ordered, _FILLER if new else EMPTY)
            reading.mentioned.update(name for name, own in self.parameter_words.items() if (own & words) - _LABELS)
        self.said |= words
        self.subject |= new

    def _is_sibling(self, name: str, sentence: str) -> bool:
        if name == self.name or name in self.reading.parameters:
            return False
        if not _PLAIN_WORD.fullmatch(name):
            return True
        # A tool called `search` is named only where the word is plainly used as a name.
        as_name = rf"[`']{name}[`']|\b{name}(?:\(| tool\b)|\b(?:[Uu]se|[Cc]all|[Pp]refer|[Ss]ee|with|in) {name}\b"
        return bool(re.search(as_name, sentence))

    def _lead(self, sentence: str, ordered: list[str], identifiers: list[str]) -> None:
        reading = self.reading
        reading.lead = sentence
        reading.verb = opening_verb(ordered)
        reading.detail = len(set(ordered) - EMPTY - self.said - {reading.verb})
        plain = [word for word in ordered if word in GRAMMAR or word not in EMPTY]
        reading.phrases = len({word for link, word in pairwise(plain) if link in GRAMMAR} - GRAMMAR)
        reading.mentioned.update(
            name
            for name, words in self.parameter_words.items()
            if name in identifiers or not (words - EMPTY).isdisjoint(ordered)
        )
        if reading.verb in READING_VERBS and sentence.count(",") >= 2 and reading.detail >= 3:
            reading.says["returns"] = [sentence]

    @cached_property
    def _schema_words(self) -> frozenset[str]:
        return frozenset().union(*map(vocabulary, self.reading.parameters.values())) - EMPTY

    def _state(
        self, heading: str, sentence: str, words: frozenset[str], meant: frozenset[str], siblings: list[str]
    ) -> bool:
        """Credit a sentence with each kind of statement that it makes. False if it tells nothing.

        `meant` is its words less the generic ones at its end, where a list of keywords could be tacked on.
        """
        text = f"{heading}: {sentence}".lower() if heading else sentence.lower()
        triggers = CUES.keys() & (words | vocabulary(heading) if heading else words)
        found = [cue for cue in {cue for word in triggers for cue in CUES[word]} if cue.pattern.search(text)]
        content = words - EMPTY - self.name_words
        fresh = len(content - self.said)
        is_operational = 0 < len(content & OPERATIONAL) < len(content) and not GRAMMAR.isdisjoint(words)
        on_subject = bool(
            siblings
            or is_operational
            or words & self.subject
            or _LITERAL.search(sentence)
            or len(words & self._schema_words) >= 2  # A schema has many words, so one match may be chance.
        )
        met: dict[Needs, bool] = {
            "nothing": True,
            "content": not content <= triggers and fresh >= (1 if on_subject else 2),
            "subject": fresh >= 1 and on_subject,
        }
        backed = [cue for cue in found if cue.needs == "nothing" or cue.triggers & (meant | vocabulary(heading))]
        kinds = {cue.kind for cue in backed if met[cue.needs]}
        cued = {cue.kind for cue in found}

        if content & self.subject and not content <= triggers and any(cue.kind == "returns" for cue in backed):
            # A result is mostly told in words that the description has used before, so it needs no new ones.
            kinds.add("returns")
        if _ERROR_ENTRY.match(sentence) and ("failure" in cued or fresh):
            kinds.add("failure")
        elif "failure" not in cued:
            kinds.discard("aftermath")
        if siblings and len(siblings) <= 2 + fresh and (content or words & (_ORDER | self.subject)):
            for name in siblings:
                self.reading.siblings.setdefault(name, sentence)
            kinds |= cued & _GUIDANCE
            kinds.add("rule")
        if fresh and _STRUCTURE.search(sentence):
            kinds.add("format")
        for kind in kinds:
            self.reading.says.setdefault(kind, []).append(sentence)
        return bool(kinds)

    def _explain(self, name: str, words: frozenset[str]) -> None:
        """Credit what a sentence says of a parameter beyond its name and its description in the schema."""
        reading = self.reading
        added = words - EMPTY - self.parameter_words[name] - self.name_words - vocabulary(reading.parameters[name])
        if added or not self.entry:
            reading.mentioned.add(name)
        added -= reading.explained.get(name, frozenset())
        if added:
            reading.explained[name] = added.union(reading.explained.get(name, ()))


def _is_in_error_table(heading: str, sentence: str) -> bool:
    return heading.lower().startswith(("failure", "error", "raises")) or bool(_ERROR_ENTRY.match(sentence))


def _without_empty_tail(ordered: list[str]) -> list[str]:
    """Drop the words after a sentence's last specific word, if two or more of them are generic."""
    generic = 0
    for index in reversed(range(len(ordered))):
        if ordered[index] not in EMPTY:
            return ordered[: index + 1] if generic > 1 else ordered
        generic += ordered[index] not in GRAMMAR
    return ordered


def _links(ordered: list[str], filler: frozenset[str]) -> set[str]:
    """The grammar words that lead up to a word with meaning."""
    links: set[str] = set()
    leads_on = False
    for word in reversed(ordered):
        if word not in GRAMMAR:
            leads_on = word not in filler
        elif leads_on:
            links.add(word)
    return links


def _is_hollow(sentence: str, words: frozenset[str], new: int) -> bool:
    """Whether a sentence is praise, a hedge or a list of keywords."""
    if len(words & PRAISE) * 4 > new:
        return True
    if new < 4 and not _HEDGE_WORDS.isdisjoint(words) and _HEDGE.search(sentence.lower()):
        return True
    if len(words) >= 7 and GRAMMAR.isdisjoint(words) and sentence.rstrip(".").replace(" ", "").isalpha():
        return True
    keywords = len(words & _KEYWORDS)
    return keywords >= 4 and keywords > max(3 * len(words - EMPTY - _KEYWORDS), len(words & GRAMMAR))
