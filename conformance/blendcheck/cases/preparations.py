"""Guesses which other tools must be called before a tool can do its work."""

import re
from collections import Counter
from collections.abc import Collection, Iterator

from blendcheck.cases import binding, inputs, paths
from blendcheck.cases.draft import Draft
from blendcheck.cases.inputs import Input
from blendcheck.cases.values import FRESH
from blendcheck.client.tool import CHANGING_VERBS, READING_VERBS, Tool
from blendcheck.model.case import Command
from blendcheck.model.vocabulary import is_name, stem
from blendcheck.session.earlier import PREFIX

BEGINNING = {*binding.MAKING, "start", "begin", "open", "setup", "set", "enable", "save", "insert", "assign", "acquire"}
BEGINNING |= {"define", "register", "record", "mark"}
ABOUT_HISTORY = {"undo", "redo", "revert", "rollback", "commit"}
FILLERS = {
    "",
    "to",
    "from",
    "for",
    "of",
    "in",
    "is",
    "no",
    "not",
    "a",
    "the",
    "id",
    "blender",
    "tool",
    "error",
    "found",
}
NO_SUBJECT = BEGINNING | CHANGING_VERBS | READING_VERBS | FILLERS
OPPOSITES = {"show": "hide", "enable": "disable", "disable": "enable", "exit": "enter", "disconnect": "connect"}
OPPOSITES |= {"stop": "start", "end": "begin", "close": "open", "release": "acquire", "remove": "add", "clear": "set"}
MIN_LIKENESS = 0.15


def must_change(tool: Tool) -> bool:
    """Whether a call that changes nothing is worth an attempt with earlier calls."""
    return tool.may_change or bool(tool.choice or {*ABOUT_HISTORY, *OPPOSITES} & set(tool.words))


def named_in(texts: list[str], tools: Collection[Tool]) -> list[Tool]:
    """The tools that refusals point to, other than those that only read."""
    said = {word.rstrip(".-") for text in texts for word in re.findall(r"[\w.-]+", text)}
    return [tool for tool in tools if tool.name in said and len(tool.words) > 1 and not tool.seems_read_only]


def likely(draft: Draft, refusals: list[str], tools: Collection[Tool]) -> Iterator[list[Tool]]:
    """Sequences of calls to make first, the likeliest first."""
    tool = draft.tool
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
    ids = [word for item in draft.inputs if _is_handle(item) for word in stem(item.key)]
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


def _is_id(key: str) -> bool:
    return stem(key)[-1:] in (("id",), ("uuid",), ("token",), ("handle",), ("revision",))


def _is_handle(item: Input) -> bool:
    """Whether it names something that the server keeps, and that no scene has."""
    is_text = item.is_free_text and not (item.kind or paths.is_path(item.key, item.node))
    return is_text and (_is_id(item.key) or (item.needed and is_name(item.key)))


def hand_over(draft: Draft, step: Command, returned: dict[str, str]) -> None:
    """Offer the draft what an earlier call returned and what it was given, where no scene could supply it."""
    keys = {name: stem(name.removeprefix(PREFIX)) for name in returned}
    given = {key: value for key, value in step.params.items() if isinstance(value, str)}
    made = [value for key, value in given.items() if is_name(key) and value.startswith(FRESH)]
    for item in inputs.everything(draft.inputs):
        own = stem(item.key)
        if (
            "new" in own
            or item.parts
            or "enum" in item.node
            or item.node.get("type", "string") not in ("string", "array")
        ):
            continue
        is_in_scene = item.kind and own and any(map(item.kind.admits, draft.scene.entities))
        offers = []
        if _is_handle(item):
            alike = [name for name, key in keys.items() if key[-1:] == own[-1:] or (_is_id(name) and _is_id(item.key))]
            alike.sort(key=lambda name: keys[name] != own)
            unnamed = [name for name, key in keys.items() if not key and not made]
            offers = [f"{{{name}}}" for name in (*alike[:2], *unnamed[:1])]
        if not is_in_scene:
            offers += [value for key, value in given.items() if stem(key) == own] + made[:1] * is_name(item.key)
        earlier = [offer for offer in item.offered if PREFIX not in str(offer)]
        item.offered = [*([offer] if item.is_list else offer for offer in dict.fromkeys(offers)), *earlier]
