"""Helpers for messages. They keep text from a server or a scene inert."""

import difflib
import re
import shlex
import sys
from collections.abc import Collection, Iterable


def printable(text: str) -> str:
    """Escape line breaks, terminal controls and lone surrogates."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def command_line(words: Iterable[str]) -> str:
    """A command to type into this system's shell, which on Windows is cmd."""
    return " ".join(map(_quoted_for_cmd if sys.platform == "win32" else shlex.quote, words))


def _quoted_for_cmd(word: str) -> str:
    """cmd expands `%NAME%` even between quotes, but not with a quote in the name. A line break cannot be typed."""
    if re.fullmatch(r"[\w+=:./\\-]+", word):
        return word
    # The program itself takes quotes, and the backslashes before one, in pairs.
    parts = (re.sub(r'\\*"|\\+$', _doubled, part) for part in printable(word).split("%"))
    return "%".join(f'"{part}"' for part in parts)


def _doubled(found: re.Match[str]) -> str:
    return "".join(char * 2 for char in found[0])


def clip(text: str, limit: int = 200) -> str:
    return text if len(text) <= limit else f"{text[: limit - 3]}..."


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def suggest(wrong: str, known: Collection[str]) -> str:
    close = difflib.get_close_matches(wrong, known, n=1)
    return f"did you mean {close[0]!r}?" if close else f"expected one of: {', '.join(sorted(known)[:20])}"
