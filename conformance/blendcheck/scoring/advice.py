"""Says why each dimension has its score, and which edit would raise it most."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from tdqs import TOOL_DIMENSIONS, ContextSignals

from blendcheck.model.text import clip, count
from blendcheck.scoring.cues import Kind
from blendcheck.scoring.features import unexplained
from blendcheck.scoring.model import WEIGHTS
from blendcheck.scoring.reading import Reading
from blendcheck.scoring.report import Reasons

PURPOSE, USAGE, BEHAVIOUR = "purpose_clarity", "usage_guidelines", "behavioral_transparency"
PARAMETERS, CONCISENESS, COMPLETENESS = "parameter_semantics", "conciseness_structure", "contextual_completeness"
_BRIEF = 60
_SHARE: dict[str, int] = {dimension.key: dimension.weight for dimension in TOOL_DIMENSIONS}

_CREDITS: dict[Kind, tuple[str, str]] = {
    "when": (USAGE, "Says when to use it"),
    "alternative": (USAGE, "Says when not to"),
    "prerequisite": (USAGE, "States a condition"),
    "effect": (BEHAVIOUR, "Discloses an effect"),
    "limit": (BEHAVIOUR, "Discloses a limit"),
    "failure": (BEHAVIOUR, "Says how it fails"),
    "aftermath": (COMPLETENESS, "Says what a failure leaves"),
    "returns": (COMPLETENESS, "Says what it returns"),
    "format": (PARAMETERS, "Gives a format or an example"),
}


class Gap(NamedTuple):
    dimensions: tuple[str, ...]  # the first lists it as missing, and any may choose its edit
    features: tuple[str, ...]  # what the edit would bring to 1
    missing: str
    edit: str


def advise(
    reading: Reading,
    signals: ContextSignals,
    found: Mapping[str, float],
    scores: Mapping[str, int],
    nearest: str | None,
) -> tuple[dict[str, Reasons], str | None]:
    """The reasons for each dimension, and the edit that would raise the total most."""
    reasons: dict[str, Reasons] = {key: {"evidence": [], "missing": [], "edit": None} for key in _SHARE}
    for dimension, evidence in _evidence(reading, signals):
        reasons[dimension]["evidence"].append(evidence)
    best_gain = dict.fromkeys(_SHARE, -1.0)
    best_total, best_edit = -1.0, None
    for gap in _gaps(reading, signals, found, nearest):
        reasons[gap.dimensions[0]]["missing"].append(gap.missing)
        total = 0.0
        for dimension in gap.dimensions:
            if scores[dimension] < 5:
                weights = WEIGHTS[dimension]
                gain = sum([weights.get(feature, 0) * (1 - found[feature]) for feature in gap.features])
                total += gain * _SHARE[dimension]
                if gain > best_gain[dimension]:
                    best_gain[dimension], reasons[dimension]["edit"] = gain, gap.edit
        if total > best_total and any(scores[dimension] < 5 for dimension in gap.dimensions):
            best_total, best_edit = total, gap.edit
    for why in reasons.values():
        if not why["evidence"] and not why["missing"]:
            why["evidence"].append("No gap found.")
    return reasons, best_edit


def _quote(sentence: str) -> str:
    return f'"{clip(" ".join(sentence.split()), 120)}"'


def _names(names: Sequence[str]) -> str:
    shown = ", ".join(f"`{name}`" for name in names[:6])
    return f"{shown} and {len(names) - 6} more" if len(names) > 6 else shown


def _evidence(reading: Reading, signals: ContextSignals) -> Iterator[tuple[str, str]]:
    if reading.detail:
        yield (
            PURPOSE,
            f"Opens with {'an action and ' if reading.verb else ''}more than its name: {_quote(reading.lead)}",
        )
    if reading.siblings:
        yield USAGE, f"Relates it to {_names(list(reading.siblings))}."
    for kind, (dimension, credit) in _CREDITS.items():
        if kind in reading.says:
            yield dimension, f"{credit}: {_quote(reading.says[kind][0])}"
    if "rule" in reading.says:
        yield BEHAVIOUR, f"States a rule: {_quote(reading.says['rule'][-1])}"
    if signals.has_annotations:
        yield BEHAVIOUR, "Has annotations."
    if not reading.parameters:
        yield PARAMETERS, "Takes no parameters."
    elif signals.params_with_descriptions:
        yield PARAMETERS, f"The schema describes {signals.params_with_descriptions} of {signals.param_count}."
    if reading.explained:
        yield PARAMETERS, f"The description adds meaning to {_names(sorted(reading.explained))}."
    if reading.content and not reading.idle:
        yield (
            CONCISENESS,
            f"Brief: {count(reading.words, 'word')}, no padding." if reading.words <= _BRIEF else "No padding.",
        )
    if signals.has_output_schema:
        yield COMPLETENESS, "Has an output schema."


def _gaps(reading: Reading, signals: ContextSignals, found: Mapping[str, float], nearest: str | None) -> Iterator[Gap]:
    says = reading.says
    changes = not found["reads"]
    if not reading.verb:
        yield Gap(
            (PURPOSE, CONCISENESS),
            ("verb",),
            "It does not open with what the tool does.",
            "Open with a verb and the thing that it acts on.",
        )
    if reading.detail < 3:
        yield Gap(
            (PURPOSE, CONCISENESS),
            ("detail", "substance", "phrases"),
            f"The first sentence {'says little more than' if reading.detail else 'only restates'} the name.",
            "Say in the first sentence exactly what it acts on, and with what result.",
        )
    if "when" not in says:
        yield Gap((USAGE, PURPOSE), ("when",), "It never says when to use it.", "Name the situation that calls for it.")
    if nearest:
        yield Gap(
            (USAGE, PURPOSE, COMPLETENESS),
            ("sibling", "alternative"),
            f"It never says when to use `{nearest}` instead.",
            f"Say when to use `{nearest}` instead.",
        )
    elif "alternative" not in says:
        yield Gap(
            (USAGE,),
            ("alternative",),
            "It never says when not to use it.",
            "Say when it is the wrong tool, and name the right one.",
        )

    if not signals.has_annotations:
        yield Gap(
            (BEHAVIOUR, COMPLETENESS),
            ("annotations",),
            "It has no annotations.",
            "Declare readOnlyHint, destructiveHint and idempotentHint.",
        )
    if changes and "effect" not in says:
        yield Gap(
            (BEHAVIOUR, COMPLETENESS),
            ("effect",),
            "Its side effects are missing.",
            "Say what it overwrites or keeps, and whether that can be undone.",
        )
    if not changes and "limit" not in says:
        yield Gap(
            (BEHAVIOUR,), ("limit",), "No limit or order of results is given.", "Give the results' order and limit."
        )
    if changes and "aftermath" not in says:
        yield Gap(
            (BEHAVIOUR, COMPLETENESS),
            ("failure", "aftermath"),
            "The state after a failure is missing.",
            "Say what makes it fail, and what state a failure leaves.",
        )
    elif "failure" not in says:
        yield Gap((BEHAVIOUR, COMPLETENESS), ("failure",), "It never says how it fails.", "Say what makes it fail.")
    if not found["result"]:
        yield Gap(
            (COMPLETENESS, BEHAVIOUR),
            ("result", "returns"),
            "The return value is missing: the description omits it, and there is no output schema.",
            "Say what it returns, or add an output schema.",
        )

    if names := unexplained(reading):
        silent = [name for name in names if name not in reading.mentioned]
        named = [name for name in names if name in reading.mentioned]
        parts = [
            f"{_names(group)} {'is' if len(group) == 1 else 'are'} {how}."
            for group, how in ((silent, "unexplained"), (named, "only mentioned"))
            if group
        ]
        yield Gap(
            (PARAMETERS, COMPLETENESS),
            ("covered", "few_gaps", "no_catch_all"),
            " ".join(parts),
            f"Explain {_names(silent + named)}, in the schema or the description.",
        )
    elif reading.parameters and found["meaning"] < 1:
        thin = sorted(reading.parameters, key=lambda name: len(reading.explained.get(name, ())))[:3]
        yield Gap(
            (PARAMETERS, COMPLETENESS),
            ("meaning",),
            f"The description adds {'little' if reading.explained else 'nothing'} to the names and the schema.",
            f"Say what the schema cannot about {_names(thin)}: its source, or its bearing on the others.",
        )

    if reading.idle:
        yield Gap(
            (CONCISENESS,),
            ("no_idle",),
            f"{count(len(reading.idle), 'sentence')} with nothing new to say.",
            f"Cut or make specific: {_quote(max(reading.idle, key=len))}",
        )
    if reading.words > _BRIEF:
        yield Gap(
            (CONCISENESS,),
            ("brief",),
            f"It runs to {count(reading.words, 'word')}.",
            "Shorten it: move what concerns one parameter into the schema.",
        )
    if found["statements"] < 1:
        yield Gap(
            (COMPLETENESS, PURPOSE, USAGE, BEHAVIOUR, CONCISENESS),
            (),  # any edit above adds a statement too, so this one is the last resort
            "Little that follows the first sentence guides a caller.",
            "Add a fact that a caller could not guess: a default, a precondition or an edge case.",
        )
