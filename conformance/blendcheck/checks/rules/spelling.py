"""The keys by which a server's tools take each kind of name."""

import functools
from collections import Counter
from typing import NamedTuple

from blendcheck.client.tool import Tool
from blendcheck.model.vocabulary import is_plural, spells, stem


class Spelling(NamedTuple):
    usual: str | None  # for one name: the contract's key if any tool takes that, else the commonest
    lists: list[str]  # the keys that take several
    accepted: set[str]  # the keys under which a name may come back


@functools.lru_cache(maxsize=32)
def spelling_of(kind: str, tools: tuple[Tool, ...]) -> Spelling:
    inputs = [(key, node) for tool in tools for key, node in tool.properties.items()]
    keys = [key for key, node in inputs if _is_free_text(node) and stem(key) and spells(key, kind)]
    lists = list(dict.fromkeys(filter(is_plural, keys)))
    if f"{kind}Name" in keys or f"{kind}Names" in keys:
        return Spelling(f"{kind}Name", lists, {f"{kind}Name", f"{kind}Names", *lists})
    counts = Counter(key for key in keys if not is_plural(key))
    counts.update("name" for tool in tools if _takes_it_as_name(tool, kind))
    usual = counts.most_common(1)[0][0] if counts else None
    if usual == "name":  # A tool that takes two names cannot call both `name`, so the other keys are needed too.
        return Spelling(usual, lists, {"name", "names", *keys})
    return Spelling(usual, lists, {f"{usual}", f"{usual}s", *lists})


def _takes_it_as_name(tool: Tool, kind: str) -> bool:
    """Whether the tool is about this kind of thing, and has no other input than `name` to look one up by."""
    subject = tool.subject.name if tool.subject else "object"
    has_another_key = any(stem(key) and spells(key, kind) for key in tool.properties)
    return "name" in tool.required and subject == kind and not (makes_things(tool) or has_another_key)


def makes_things(tool: Tool) -> bool:
    return bool({"create", "add", "new"} & set(tool.words))


def _is_free_text(node: object) -> bool:
    """False for `action: "ADD" | "REMOVE"` and `object: true`, which name nothing."""
    return isinstance(node, dict) and "enum" not in node and node.get("type") not in ("boolean", "integer", "number")
