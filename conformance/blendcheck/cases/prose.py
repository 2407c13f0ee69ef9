"""Reads values out of descriptions and refusals. They are only ever things to try."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from blendcheck.client.tool import Tool

MAX_TEXT = 8000
_QUOTED = re.compile(r"""(?<!\w)['"`]([\w][\w .\[\]-]{0,40})['"`]""")
_SEPARATOR = r" ?[|/] ?|,? or |, ?"


def documentation(tool: Tool, key: str, node: dict[str, Any]) -> str:
    """What the schema says of an input, and its entry in the description's argument list."""
    entry = re.search(
        rf"(?ms)^[ \t]*(?:[-*] |:param )?`?{re.escape(key)}`?(?: \([^\n]*?\))?: (.*?)(?=^[ \t]*\w+:|\Z)",
        tool.description[:MAX_TEXT],
    )
    return " ".join(f"{node.get('description', '')[:MAX_TEXT]} {entry[1] if entry else ''}".split())


def mentioned(text: str) -> list[str]:
    """Values that a text offers: quoted, in capitals, in camel case, or listed."""
    text = text[:MAX_TEXT]
    listed = re.findall(
        r"(?i)(?:one of|available|valid\w*|allowed|supported|options|e\.g\.|such as)[\w ]{0,20}?[:,\s]+([\w, |/]+)",
        text,
    )
    bare = re.findall(r"\b(?:[A-Z][A-Z0-9_]{2,}|(?:[A-Z][a-z]+){3,})\b", text)
    items = [item.strip() for run in listed for item in re.split(_SEPARATOR, run)]
    found = (*_QUOTED.findall(text), *bare, *enumerated(text), *items)
    return list(dict.fromkeys(value for value in found if value and len(value.split()) < 3))


def enumerated(text: str) -> list[str]:
    """The longest list of single words in a text, such as `a, b or c`, `'a' | 'b'` or a bullet for each."""
    bare = re.sub(r"""['"`]| \([^()]*\)""", "", text[:MAX_TEXT])
    runs = [re.split(_SEPARATOR, run) for run in re.findall(rf"\b\w+(?:(?:{_SEPARATOR})\w+)+", bare)]
    bullets = re.findall(r"(?:^|\s)[-*] (\w+)(?::| -)", bare)
    longest: list[str] = max([*runs, bullets], key=len)
    return list(dict.fromkeys(longest))


def literals(text: str) -> Iterator[Any]:
    """The JSON lists and objects that a text shows, with either kind of quotes."""
    text = text.replace("'", '"')
    end = 0
    for opening in islice(re.finditer(r"[\[{]", text), 20):
        with suppress(ValueError, RecursionError):
            if opening.start() >= end:
                value, end = json.JSONDecoder().raw_decode(text, opening.start())
                json.dumps(value, allow_nan=False)
                yield value


def bounds(text: str) -> list[float]:
    """The range that a text gives, such as `0..1` or `between 2 and 8`."""
    number = r"(-?\d{1,9}(?:\.\d{1,9})?)"
    found = re.search(rf"{number} ?(?:\.\.|-|to) ?{number}", text) or re.search(rf"between {number} and {number}", text)
    return [float(found[1]), float(found[2])] if found else []
