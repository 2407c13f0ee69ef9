"""Cuts a description into sentences, as docstrings and Markdown lay them out."""

import re
from collections.abc import Iterator

_BULLET = re.compile(r"(?:[-*•]|\d+[.)])\s+")
_HEADING = re.compile(r"#+ *([^\n]{1,40})|\**([A-Za-z][A-Za-z ]{1,30}?)\**:\**")
_ENTRY = re.compile(r"[`*]*[\w.$]+[`*]*(?: \([^)]{0,60}\))?(?::| [-\u2013—] )|[A-Z][A-Za-z ]{1,30}:")
_END = re.compile(r"\s(?:(?<=[.!?].)(?<!e\.g\..)(?<!i\.e\..)(?<!\bvs\..)(?<!\.\.\..)(?<! \?.)\s*(?![)\]}])|• )")


def sentences(description: str) -> Iterator[tuple[str, str]]:
    """Each sentence, after the heading that it stands under ("Returns", "Failure modes") or an empty string."""
    for heading, lines in _blocks(description):
        for sentence in _END.split(" ".join(lines)):
            yield heading, sentence


def _blocks(description: str) -> list[tuple[str, list[str]]]:
    """Paragraphs and list entries, with their wrapped lines together."""
    blocks: list[tuple[str, list[str]]] = []
    heading, is_open, heading_used = "", False, False
    for curly, straight in zip("\u2018\u2019\u201c\u201d", "''\"\"", strict=True):
        description = description.replace(curly, straight)
    for line in map(str.strip, description.splitlines()):
        if not line:
            heading, is_open = ("" if heading_used else heading), False
        elif title := _HEADING.fullmatch(line):
            heading, is_open, heading_used = title[1] or title[2], False, False
        elif (bullet := _BULLET.match(line)) or not is_open or _ENTRY.match(line):
            blocks.append((heading, [line[bullet.end() :] if bullet else line]))
            is_open = heading_used = True
        else:
            blocks[-1][1].append(line)
    return blocks
