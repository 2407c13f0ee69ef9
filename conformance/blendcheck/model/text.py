"""Helpers for messages. They keep text from a server or a scene inert."""

import difflib
from collections.abc import Collection


def printable(text: str) -> str:
    """Escape line breaks, terminal controls and lone surrogates."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def clip(text: str, limit: int = 200) -> str:
    return text if len(text) <= limit else f"{text[: limit - 3]}..."


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def suggest(wrong: str, known: Collection[str]) -> str:
    close = difflib.get_close_matches(wrong, known, n=1)
    return f"did you mean {close[0]!r}?" if close else f"expected one of: {', '.join(sorted(known)[:20])}"
