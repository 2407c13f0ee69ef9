"""Finds what a description lacks, and the edit that would supply it.

The reader misses facts that are put in an unusual way. So a gap is reported only on a positive sign that the tool needs
what is missing: no advice is better than advice that does not fit.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from tdqs import ContextSignals, ToolDefinition

from blendcheck.model.text import clip, count
from blendcheck.scoring.features import ENOUGH_PARAMETERS, unexplained
from blendcheck.scoring.lexicon import odds_of_fact
from blendcheck.scoring.reading import Reading
from blendcheck.scoring.report import BEHAVIOUR, COMPLETENESS, CONCISENESS, PARAMETERS, PURPOSE, USAGE
from blendcheck.scoring.words import GRAMMAR, READING_VERBS, VERBS, stems, vocabulary

BRIEF = 60  # words
_LONG = 120
_REMOVING_VERBS = vocabulary("clear delete destroy erase purge remove")
_LISTING_VERBS = vocabulary("browse find list search")
_UNDO = vocabulary("redo undo undone undoable")
_SEVERAL_VERBS = re.compile(r"\w+(?:,| or | and )")  # "List, add or remove" neither only reads nor always writes.
_PURPOSE = re.compile(r"\bfor \w+ing\b|\bso that\b")
_SCALE = re.compile(
    r"\d|\b(?:in \w+|degrees|radians|met(?:er|re)s|units|pixels|seconds|frames?|index|number of|how many)\b"
)
_SCALE_KEYWORDS = {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "enum"}
_WHEN_LEFT_OUT = re.compile(r"\b(?:default|omit|empty|none|null|if|unless|otherwise|without|unset|left out|only)")


class Gap(NamedTuple):
    dimensions: tuple[str, ...]  # The first is the one that it belongs to. Its edit may raise the others too.
    features: tuple[str, ...]  # The edit would bring these to 1.
    missing: str
    edit: str


def quoted(sentence: str) -> str:
    return f'"{clip(" ".join(sentence.split()), 120)}"'


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(f"`{name}`" for name in names[:6])
    return f"{shown} and {len(names) - 6} more" if len(names) > 6 else shown


def find_gaps(tool: ToolDefinition, reading: Reading, signals: ContextSignals, rival: str | None) -> Iterator[Gap]:
    """`rival` is the tool that a caller could take for this one, if there is one."""
    verb = "" if _SEVERAL_VERBS.match(reading.lead) else reading.verb
    read_only = signals.annotation_values.read_only
    reads = verb in READING_VERBS if read_only is None else read_only
    changes = not reads and (read_only is False or verb in VERBS)
    yield from _purpose(tool, reading)
    yield from _usage(reading, rival)
    if not signals.has_annotations:
        edit = "Declare readOnlyHint, destructiveHint and idempotentHint."
        if reads:
            edit = "Declare readOnlyHint: true, if it changes nothing."
        yield Gap((BEHAVIOUR, COMPLETENESS), ("annotations",), "It has no annotations.", edit)
    if changes:
        yield from _effects(tool, reading, verb)
    yield from _outcome(reading, signals, verb, changes)
    yield from _parameters(tool, reading)
    yield from _length(reading)


def _purpose(tool: ToolDefinition, reading: Reading) -> Iterator[Gap]:
    if not reading.lead:
        yield Gap(
            (PURPOSE, CONCISENESS),
            ("verb", "detail", "substance", "phrases"),
            "It never says what the tool does.",
            "Open with a sentence that says what the tool does.",
        )
        return
    if _opens_without_a_verb(tool, reading):
        yield Gap(
            (PURPOSE, CONCISENESS),
            ("verb",),
            "It does not open with what the tool does.",
            f"Open with a verb and the thing that it acts on, in place of {quoted(reading.lead)}",
        )
    if reading.detail <= (0 if reading.statements else 1):
        yield Gap(
            (PURPOSE, CONCISENESS),
            ("detail", "substance", "phrases"),
            f"The first sentence {'says little more than' if reading.detail else 'only restates'} the name.",
            f"Add to {quoted(reading.lead)} what the name does not tell: its scope, or its result.",
        )


def _opens_without_a_verb(tool: ToolDefinition, reading: Reading) -> bool:
    """The reader does not know every verb. The opening must also be a bare label, or start as no action does."""
    if reading.verb:
        return False
    if reading.lead.startswith(("[", "A ", "An ", "The ")):
        return True
    words, name_verbs = vocabulary(reading.lead), vocabulary(tool.name) & VERBS
    return bool(name_verbs) and words.isdisjoint(name_verbs | GRAMMAR)


def _usage(reading: Reading, rival: str | None) -> Iterator[Gap]:
    # The situation is often given without a cue: in a further sentence, or after "for" in the first.
    if not ("when" in reading.says or reading.siblings or reading.remarks or _PURPOSE.search(reading.lead)):
        yield Gap(
            (USAGE, PURPOSE),
            ("when",),
            "It never says when to use it.",
            'Add a sentence that starts "Use it when", with the task that calls for it.',
        )
    if rival and not reading.siblings:
        yield Gap(
            (USAGE, PURPOSE, COMPLETENESS),
            ("sibling", "alternative"),
            f"It never says when to use `{rival}` instead.",
            f"Say when to use `{rival}` instead.",
        )


def _effects(tool: ToolDefinition, reading: Reading, verb: str) -> Iterator[Gap]:
    if "effect" in reading.says or not _UNDO.isdisjoint(stems(f"{tool.name} {tool.description}")):
        return
    if reading.remarks:
        missing, edit = "It never says whether a call can be undone.", "Say whether a call can be undone, and how."
    elif verb in _REMOVING_VERBS:
        missing, edit = "Its side effects are missing.", "Say what else goes with it, and whether that can be undone."
    else:
        missing, edit = "Its side effects are missing.", "Say what else a call changes, and whether it can be undone."
    yield Gap((BEHAVIOUR, COMPLETENESS), ("effect",), missing, edit)


def _outcome(reading: Reading, signals: ContextSignals, verb: str, changes: bool) -> Iterator[Gap]:
    says = reading.says
    if verb in _LISTING_VERBS and "limit" not in says and "limit" not in reading.parameters:
        yield Gap(
            (BEHAVIOUR,),
            ("limit",),
            "No limit or order of results is given.",
            "Say in what order the results come, and whether a long list is cut short.",
        )
    if changes and "aftermath" not in says:
        ask = "what state a failure leaves" if "failure" in says else "what makes it fail, and what state that leaves"
        yield Gap(
            (BEHAVIOUR, COMPLETENESS), ("failure", "aftermath"), "The state after a failure is missing.", f"Say {ask}."
        )
    elif "failure" not in says and signals.required_param_count:
        yield Gap((BEHAVIOUR, COMPLETENESS), ("failure",), "It never says how it fails.", "Say what makes it fail.")
    if "returns" not in says and not signals.has_output_schema and not reading.has_returns_section:
        yield Gap(
            (COMPLETENESS, BEHAVIOUR),
            ("result", "returns"),
            "The return value is missing: the description omits it, and there is no output schema.",
            "Name the fields of its reply, or add an output schema.",
        )


def _parameters(tool: ToolDefinition, reading: Reading) -> Iterator[Gap]:
    if names := [name for name in unexplained(reading) if name not in reading.entries]:
        silent = [name for name in names if name not in reading.mentioned]
        named = [name for name in names if name in reading.mentioned]
        parts = [
            f"{listed(group)} {'is' if len(group) == 1 else 'are'} {how}."
            for group, how in ((silent, "unexplained"), (named, "only mentioned"))
            if group
        ]
        yield Gap(
            (PARAMETERS, COMPLETENESS),
            ("covered", "few_gaps", "no_catch_all"),
            " ".join(parts),
            f"Explain {listed(silent + named)}, in the schema or the description.",
        )
        return

    schema = tool.input_schema or {}
    required = schema.get("required")
    unscaled, undefaulted = [], []
    for name, described in reading.parameters.items():
        declared = schema["properties"][name]
        if not isinstance(declared, dict) or _is_discussed(name, reading):
            continue
        text = f"{described} {reading.entries.get(name, '')}".lower()
        if _lacks_a_scale(declared, text):
            unscaled.append(name)
        is_optional = isinstance(required, list) and name not in required
        if is_optional and "default" not in declared and not _WHEN_LEFT_OUT.search(text):
            undefaulted.append(name)
    for group, missing, edit in (
        (unscaled, "No unit or range is given for {}.", "Give the unit or the range of {}."),
        (undefaulted, "No default is given for {}.", "Say what happens when a call leaves out {}."),
    ):
        if group:
            yield Gap(
                (PARAMETERS, COMPLETENESS), ("meaning",), missing.format(listed(group)), edit.format(listed(group))
            )


def _is_discussed(name: str, reading: Reading) -> bool:
    """Whether the prose, outside the list of arguments, has a sentence that may hold the missing fact."""
    return any(vocabulary(name) <= vocabulary(remark) for remark in reading.remarks)


def _lacks_a_scale(declared: Mapping[str, Any], text: str) -> bool:
    return declared.get("type") == "number" and _SCALE_KEYWORDS.isdisjoint(declared) and not _SCALE.search(text)


def _length(reading: Reading) -> Iterator[Gap]:
    # A sentence can tell a fact with no new word, so the lexicon must agree that it is filler.
    if filler := [sentence for sentence in reading.idle if odds_of_fact(sentence, vocabulary(sentence)) < -1]:
        yield Gap(
            (CONCISENESS,),
            ("no_idle",),
            f"{count(len(filler), 'sentence')} with nothing new to say.",
            f"Cut or make specific: {quoted(max(filler, key=len))}",
        )
    too_long = f"It runs to {count(reading.words, 'word')}."
    # The most telling lines of a list of arguments stay, because to move them would cost more than it gains.
    telling = sorted(reading.explained, key=lambda name: -len(reading.explained[name]))[:ENOUGH_PARAMETERS]
    spare = [name for name in reading.entries if name not in telling]
    if reading.words > BRIEF and len(spare) > 1:
        edit = f"Shorten it: move the lines on {listed(spare)} into the schema."
        yield Gap((CONCISENESS,), ("brief",), too_long, edit)
    elif reading.words > _LONG and reading.remarks:
        edit = f"Shorten it, starting with its longest sentence: {quoted(max(reading.remarks, key=len))}"
        yield Gap((CONCISENESS,), ("brief",), too_long, edit)
