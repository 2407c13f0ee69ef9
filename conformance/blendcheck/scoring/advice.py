"""Says why each dimension has its score, and which edit would raise it most."""

from collections.abc import Iterable, Iterator, Mapping

from tdqs import TOOL_DIMENSIONS, ContextSignals

from blendcheck.model.text import count
from blendcheck.scoring.cues import Kind
from blendcheck.scoring.gaps import BRIEF, Gap, listed, quoted
from blendcheck.scoring.model import WEIGHTS
from blendcheck.scoring.reading import Reading
from blendcheck.scoring.report import BEHAVIOUR, COMPLETENESS, CONCISENESS, PARAMETERS, PURPOSE, USAGE, Reasons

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


def advise(
    reading: Reading,
    signals: ContextSignals,
    found: Mapping[str, float],
    scores: Mapping[str, int],
    gaps: Iterable[Gap],
) -> tuple[dict[str, Reasons], str | None]:
    """The reasons for each dimension, and the edit that would raise the total most."""
    reasons: dict[str, Reasons] = {key: {"evidence": [], "missing": [], "edit": None} for key in _SHARE}
    for dimension, evidence in _evidence(reading, signals):
        reasons[dimension]["evidence"].append(evidence)
    gains: dict[str, dict[Gap, float]] = {dimension: {} for dimension in _SHARE}
    totals: dict[Gap, float] = {}
    for gap in gaps:
        reasons[gap.dimensions[0]]["missing"].append(gap.missing)
        for dimension in gap.dimensions:
            if scores[dimension] < 5:
                gain = sum([WEIGHTS[dimension].get(feature, 0) * (1 - found[feature]) for feature in gap.features])
                gains[dimension][gap] = gain
                totals[gap] = totals.get(gap, 0) + gain * _SHARE[dimension]
    for dimension, why in reasons.items():
        if best := _best(gains[dimension]):
            why["edit"] = best.edit
            if best.missing not in why["missing"]:
                why["missing"].append(best.missing)
        if not why["evidence"] and not why["missing"]:
            why["evidence"].append("No gap found.")
    best = _best(totals)
    return reasons, best.edit if best else None


def _best(gains: Mapping[Gap, float]) -> Gap | None:
    return max(gains, key=gains.__getitem__, default=None)


def _evidence(reading: Reading, signals: ContextSignals) -> Iterator[tuple[str, str]]:
    if reading.detail:
        yield (
            PURPOSE,
            f"Opens with {'an action and ' if reading.verb else ''}more than its name: {quoted(reading.lead)}",
        )
    if reading.siblings:
        yield USAGE, f"Relates it to {listed(list(reading.siblings))}."
    for kind, (dimension, credit) in _CREDITS.items():
        if kind in reading.says:
            yield dimension, f"{credit}: {quoted(reading.says[kind][0])}"
    if "rule" in reading.says:
        yield BEHAVIOUR, f"States a rule: {quoted(reading.says['rule'][-1])}"
    if signals.has_annotations:
        yield BEHAVIOUR, "Has annotations."
    if not reading.parameters:
        yield PARAMETERS, "Takes no parameters."
    elif signals.params_with_descriptions:
        yield PARAMETERS, f"The schema describes {signals.params_with_descriptions} of {signals.param_count}."
    if reading.explained:
        yield PARAMETERS, f"The description adds meaning to {listed(sorted(reading.explained))}."
    if reading.content and not reading.idle:
        yield (
            CONCISENESS,
            f"Brief: {count(reading.words, 'word')}, no padding." if reading.words <= BRIEF else "No padding.",
        )
    if signals.has_output_schema:
        yield COMPLETENESS, "Has an output schema."
