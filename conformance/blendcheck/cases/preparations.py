"""Guesses which other tools must be called before a tool can do its work."""

import re
from collections import Counter
from collections.abc import Collection, Iterator

from blendcheck.cases import binding, inputs
from blendcheck.cases.draft import Draft
from blendcheck.client.tool import CHANGING_VERBS, READING_VERBS, Tool
from blendcheck.model.case import Command
from blendcheck.model.vocabulary import stem
from blendcheck.session.earlier import PREFIX

BEGINNING = {*binding.MAKING, "start", "begin", "open", "setup", "set", "enable", "save", "insert", "assign", "acquire"}
ABOUT_HISTORY = {"undo", "redo", "revert", "rollback", "commit"}
NO_SUBJECT = {*BEGINNING, *CHANGING_VERBS, *READING_VERBS, "", "to", "from", "for", "of", "no", "not", "a", "the", "id"}
OPPOSITES = {"show": "hide", "enable": "disable", "disable": "enable", "exit": "enter", "disconnect": "connect"}
OPPOSITES |= {"stop": "start", "end": "begin", "close": "open", "release": "acquire", "remove": "add", "clear": "set"}
MIN_LIKENESS = 0.15


def named_in(texts: list[str], tools: Collection[Tool]) -> list[Tool]:
    """The tools that refusals point to, other than those that only read."""
    said = {word.rstrip(".-") for text in texts for word in re.findall(r"[\w.-]+", text)}
    return [tool for tool in tools if tool.name in said and len(tool.words) > 1 and not tool.seems_read_only]


def likely(tool: Tool, refusals: list[str], tools: Collection[Tool]) -> Iterator[list[Tool]]:
    """Sequences of calls to make first, the likeliest first."""
    yield from ([other] for other in named_in(refusals, tools)[:2])
    opposites = {OPPOSITES.get(word, word.removeprefix("un").removeprefix("de")) for word in tool.words} - set(
        tool.words
    )
    kin = [other for other in tools if opposites & set(other.words) and len(set(other.words) ^ set(tool.words)) == 2]
    yield from ([other] for other in kin[:1])
    if ABOUT_HISTORY & set(tool.words):
        makers = [other for other in tools if {"create", "add"} & set(other.words)]
        makers.sort(key=lambda maker: (not {"object", "primitive"} & set(maker.words), len(maker.words)))
        undoers = [other for other in tools if "undo" in other.words and "redo" in tool.words]
        yield from ([maker, *undoers[:1]] for maker in makers[:2])
        return
    ids = [word for key in tool.properties if is_id(key) for word in stem(key)]
    weights = dict.fromkeys(stem(" ".join(refusals[:1] + refusals[-1:])[:600]), 1) | dict.fromkeys(
        (*stem(tool.name), *ids), 2
    )
    uses = Counter(word for other in tools for word in set(stem(other.name)))
    described = named_in([tool.description], tools)

    def likeness(other: Tool) -> float:
        """Rare words count most, and a tool whose name is about something else as well counts less."""
        nouns = set(stem(other.name)) - NO_SUBJECT
        shared = sum(weights.get(word, 0) / uses[word] ** 0.5 for word in sorted(nouns)) / (
            1 + len(nouns - weights.keys())
        )
        begins = 2 if binding.MAKING & set(other.words) else 1 if BEGINNING & set(other.words) else 0.5 * bool(ids)
        is_sibling = tool.choice and other.whole is tool.whole and not other.seems_read_only
        return float((shared + 0.5 * (other in described)) * max(begins, 0.5 * bool(is_sibling)))

    ranked = sorted(tools, key=likeness, reverse=True)
    yield from ([other] for other in ranked[:3] if likeness(other) >= MIN_LIKENESS)


def is_id(key: str) -> bool:
    return stem(key)[-1:] in (("id",), ("uuid",), ("token",), ("handle",))


def hand_over(draft: Draft, step: Command, returned: dict[str, str]) -> None:
    """Offer the draft what an earlier call was given and what it returned, where no scene could supply it."""
    keys = {name: stem(name.removeprefix(PREFIX)) for name in returned}
    made = [
        str(value) for key, value in step.params.items() if "name" in key.lower() and str(value).startswith("Fresh")
    ]
    for item in inputs.everything(draft.inputs):
        if not item.is_free_text or "new" in stem(item.key):
            continue
        offers = [f"{{{name}}}" for name, key in keys.items() if is_id(item.key) and key == stem(item.key)]
        offers += [f"{{{name}}}" for name in keys if is_id(item.key) and is_id(name)][:2]
        if not (item.kind and any(map(item.kind.admits, draft.scene.entities))) or not stem(item.key):
            offers += [value for key, value in step.params.items() if key == item.key and isinstance(value, str)]
            offers += made[:1] if "name" in item.key.lower() else []
        item.offered = list(dict.fromkeys([*offers, *(offer for offer in item.offered if PREFIX not in str(offer))]))
