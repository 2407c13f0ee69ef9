"""Placeholders for what a case's set-up calls returned, such as an id that is new each time."""

import re

from blendcheck.client.reply import Reply
from blendcheck.model import jsontree

PREFIX = "setup_"
_ID_IN_TEXT = re.compile(r"(?i)\b((?:[a-z]+[ _])?id)\b\W{1,4}([\w-]+)")


def variables(reply: Reply) -> dict[str, str]:
    """`setup_KEY` for each key that holds a text, the outermost first. A reply in prose gives its ids."""
    found = sorted(jsontree.strings(reply.body), key=lambda pair: len(pair[0]))
    pairs = [(jsontree.key_of(path), text) for path, text in found] or [
        (key.lower().replace(" ", "_"), text) for key, text in _ID_IN_TEXT.findall(reply.text)
    ]
    return {f"{PREFIX}{key}": text for key, text in reversed(pairs) if re.fullmatch(r"\w+", key)}
