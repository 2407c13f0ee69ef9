"""An offline, deterministic estimate of the rubric's six scores."""

from collections.abc import Sequence
from typing import cast

from tdqs import SPEC_VERSION, DimensionScores, LintedTool, ToolDefinition, compute_tdqs, compute_tier, lint_server

from blendcheck.scoring import model
from blendcheck.scoring.advice import advise
from blendcheck.scoring.features import features
from blendcheck.scoring.gaps import find_gaps
from blendcheck.scoring.language import is_foreign
from blendcheck.scoring.reading import Reading, read
from blendcheck.scoring.report import (
    BEHAVIOUR,
    DIMENSIONS,
    FOREIGN,
    PURPOSE,
    SCHEMA_VERSION,
    Reasons,
    ScoreReport,
    ToolScore,
    lint_of,
    roll_up,
)
from blendcheck.scoring.siblings import Siblings
from blendcheck.scoring.words import WRITING_VERBS, vocabulary


def estimate(server: str, tools: Sequence[ToolDefinition], all_names: Sequence[str] = ()) -> ScoreReport:
    """Score `tools`. If they are only some of the server's, `all_names` names them all."""
    names = dict.fromkeys(sorted({*all_names, *(tool.name for tool in tools)}))
    readings = {tool.name: read(tool, names) for tool in tools}
    siblings = Siblings(names, readings)
    linted = lint_server(server_name=server, tools=tools).tools
    scored = [
        _estimate_tool(tool, lint, readings[tool.name], siblings.rival(tool.name))
        for tool, lint in zip(tools, linted, strict=True)
    ]
    return {
        "schemaVersion": SCHEMA_VERSION,
        "method": "estimate",
        "rubric": SPEC_VERSION,
        "server": roll_up(server, scored),
        "tools": scored,
    }


def _estimate_tool(tool: ToolDefinition, linted: LintedTool, reading: Reading, rival: str | None) -> ToolScore:
    signals = linted.context_signals
    flags: list[str] = list(linted.flags)
    found = features(reading, signals)
    scores = model.scores(found)
    judged = not is_foreign(tool.description or "")
    edit: str | None
    if "No Description" in flags:
        scores, edit = (
            dict.fromkeys(DIMENSIONS, 1),
            "Write a description: what it does, when to use it, what it changes.",
        )
        reasons = _everywhere("It has no description.", edit)
    elif not judged:
        flags.append("Not English")
        reasons, edit = _everywhere(FOREIGN, None), None
    else:
        if "Tautological Description" in flags:
            scores[PURPOSE] = min(scores[PURPOSE], 2)
        reasons, edit = advise(reading, signals, found, scores, find_gaps(tool, reading, signals, rival))
        if signals.annotation_values.read_only and _says_it_writes(reading, vocabulary(tool.name)):
            flags.append("Annotation Contradiction")
            scores[BEHAVIOUR] = 1
            reasons[BEHAVIOUR]["missing"].insert(0, "It says that it writes, but readOnlyHint is true.")
            edit = reasons[BEHAVIOUR]["edit"] = "Correct readOnlyHint, or the description that contradicts it."
    total = compute_tdqs(cast(DimensionScores, scores))
    return {
        "name": tool.name,
        "description": tool.description or "",
        "tdqs": total,
        "tier": compute_tier(total),
        "judged": judged,
        "scores": scores,
        "reasons": reasons,
        "edit": edit,
        "flags": flags,
        "lint": lint_of(linted),
        "hash": signals.input_hash,
        "shortfall": None,
    }


def _says_it_writes(reading: Reading, name_words: frozenset[str]) -> bool:
    """Both the name and the first sentence must say so: `get_summary` may well "create a summary"."""
    return reading.verb in WRITING_VERBS and not name_words.isdisjoint(WRITING_VERBS)


def _everywhere(missing: str, edit: str | None) -> dict[str, Reasons]:
    return {dimension: {"evidence": [], "missing": [missing], "edit": edit} for dimension in DIMENSIONS}
