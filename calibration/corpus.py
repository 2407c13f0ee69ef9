"""The labelled definitions. Their text is other people's, and is read from the data folder."""

import csv
import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

from tdqs import ToolDefinition, compute_tdqs

# The SAIL study's rubric has three components that are close to a TDQS dimension.
SAIL = {"purpose": "purpose_clarity", "usage_guideline": "usage_guidelines", "limitation": "behavioral_transparency"}


@dataclass
class Example:
    source: str
    server: str
    tool: ToolDefinition
    names: set[str]
    scores: dict[str, float]
    total: float | None


def load(data: Path) -> Iterator[Example]:
    for part in ("fit", "held-out"):
        for row in _rows(data / f"scores/glama-{part}.jsonl"):
            yield _example(f"glama-{part}", row["server"], row, set(row["siblings"]), row["scores"], row["tdqs"])

    portkey = _rows(data / "scores/portkey-published.jsonl")
    for row in portkey:
        yield _example("portkey", "portkey", row, {other["name"] for other in portkey}, row["scores"])

    servers: dict[str, dict[str, Any]] = defaultdict(dict)
    for path in (data / "tools").glob("*.json"):
        servers[path.stem] = {tool["name"]: tool for tool in json.loads(path.read_bytes())["tools"]}
    sail = _rows(data / "scores/sail-model-labelled.jsonl")
    for row in sail:
        servers[row["server"]][row["name"]] = row
    for row in sail:
        votes = {ours: [by[theirs] for by in row["scores"].values() if by.get(theirs)] for theirs, ours in SAIL.items()}
        if all(votes.values()) and row["description"] != "No description":
            scores = {dimension: mean(values) for dimension, values in votes.items()}
            yield _example("sail", row["server"], row, set(servers[row["server"]]), scores)

    with Path(__file__).with_name("labels.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            server, name = row.pop("server"), row.pop("tool")
            scores = {dimension: int(score) for dimension, score in row.items() if score}
            yield _example("model-labelled", server, servers[server][name], set(servers[server]), scores)


def _rows(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def _example(source: str, server: str, tool: Any, names: set[str], scores: Any, total: float | None = None) -> Example:
    if len(scores) == 6:
        total = compute_tdqs(scores)
    return Example(source, server, ToolDefinition.model_validate(tool), names, scores, total)
