"""Finds the promises in a description that a `check` run can test. A promise with a condition on it is left alone."""

import re
from collections.abc import Iterator

from blendcheck.scoring.cues import ALL_OR_NOTHING, ONE_UNDO_STEP
from blendcheck.scoring.sentences import sentences

_ANY_FAILURE = (
    r"\b(?:on|after|upon) (?:a |an |any )?(?:failure|error)\b|\b(?:a|any|every) (?:failure|failed call|error)\b"
    r"|\bif (?:it|anything|the call|any \w+|one \w+|a step) fails\b|\b(?:failures|failed calls)\b"
)
# These phrases promise that the whole scene is unchanged. A narrower one, such as "the file is unchanged", is left out.
_NO_TRACE = (
    r"\b(?:(?<!not )(?<!not be )(?<!never )(?<!n't )(?<!nothing is )roll(?:s|ed) (?:everything |it all )?back"
    r"|(?:changes|leaves) nothing|nothing (?:is |was )?(?:change[sd]|left(?: behind)?)|no changes? (?:is|are) made"
    r"|scene (?:is |stays |remains |is left )?(?:unchanged|untouched|as it was))\b"
)
_PATTERNS = {
    "one-undo-step": ONE_UNDO_STEP,
    "all-or-nothing": rf"{ALL_OR_NOTHING}|\batomic(?:ally\b|(?=[.,;:)]| (?:call|step|operation|edit|batch)|$))"
    rf"|(?:{_ANY_FAILURE})[^.;]{{0,60}}{_NO_TRACE}|{_NO_TRACE}[^.;]{{0,30}}(?:{_ANY_FAILURE})",
    "read-only": r"(?:^|[,;(] ?|\b(?:it|this|tool) is )read.only(?=[.,;:)]|$| and )"
    r"|(?:^|[,;:] |\b(?:it|and|this|tool) )(?:changes nothing|(?:does not|never) (?:change|modif(?:y|ie))s? "
    r"(?:anything|the scene))(?=[.,;)]|$| and )",
}
_PROMISES = {claim: re.compile(pattern) for claim, pattern in _PATTERNS.items()}
_DENIAL = re.compile(r"\b(?:not|never|no|non|isn't|cannot|than|unlike|instead of)\b[^.;:,]{0,30}$")
_CONDITION = re.compile(
    r"\b(?:if|when|unless|except|optional(?:ly)?|by default|dry.?run|each|per)\b|\w=\w|^with(?:out)?\b"
)
# This matches a word that is written as a tool's name. A bare "undo" may be plain English.
_NAME = re.compile(r"\w+(?:[-_.]\w+)+|[a-z]+[A-Z]\w*|(?<=`)\w+(?=`)|(?<=\buse )\w+")
_ENDS_IN_NO_CHANGE = re.compile(rf"(?:^|[;.,] )(?:the )?{_NO_TRACE}\.?$", re.IGNORECASE)
_CLAUSE_START = re.compile(r"(?=[,;] | \(| (?:as|in) (?:one|a single) )")
_FAILURE = re.compile(r"\b(?:fail|error|refus|reject)|^`?[a-z]+_[a-z_]+`?(?::| [-\u2013—])")


def promises(description: str, other_tools: set[str]) -> Iterator[tuple[str, str]]:
    """Each kind of promise that the description makes about its own tool, with the first sentence that makes it."""
    texts = [(sentence, sentence.lower(), heading.lower()) for heading, sentence in sentences(description)]
    for claim, pattern in _PROMISES.items():
        for sentence, text, heading in texts:
            if not (match := pattern.search(text)) or heading.startswith(("arg", "param")):
                continue
            clause = text[: match.start()].rpartition(";")[2].lstrip()
            rest = text[match.end() :].partition(";")[0]
            about_another = not other_tools.isdisjoint(_NAME.findall(sentence))
            about_failing = claim == "read-only" and _FAILURE.search(f"{heading} {text}".lstrip())
            hedged = _DENIAL.search(clause) or _CONDITION.search(clause + rest)
            if not (about_another or about_failing or hedged):
                yield claim, sentence
                break


def promises_no_change(row: str) -> bool:
    """Whether a line of a failure-modes table says that its code leaves the scene as it was."""
    return bool(_ENDS_IN_NO_CHANGE.search(row))


def without_no_change(row: str) -> str:
    return _ENDS_IN_NO_CHANGE.sub("", row)


def without_promise(sentence: str, claim: str, keep_the_rest: bool) -> str:
    """What is left of a sentence once a promise is taken out. It may be nothing.

    A promise is cut only as a whole clause after the first, because what remains is then still a sentence. But a
    description cannot lose its opening, so `keep_the_rest` cuts the bare words of the promise wherever they stand.
    """
    promise = re.compile(_PATTERNS[claim], re.IGNORECASE)
    first, *later = _CLAUSE_START.split(sentence.removesuffix("."))
    kept = first + "".join(clause for clause in later if not promise.search(clause))
    if promise.search(kept):
        kept = " ".join(promise.sub("", kept).split()).strip(",;: ") if keep_the_rest else ""
    return f"{kept[0].upper()}{kept[1:]}." if kept else ""
