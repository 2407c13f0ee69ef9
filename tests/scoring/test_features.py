"""Guards the published accuracy of the estimate.

The figures rest on the features in calibration/glama.csv, which were read from text that is not kept. If the reader
changes what it finds, those figures no longer describe it, and nothing can measure it again. So these tests fail when a
feature moves. Undo the change, or else gather the text and refit (docs/scoring.md), and then use --snapshot-update.
"""

import csv
import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import mean

import pytest
from tdqs import compute_context_signals, compute_tdqs

from blendcheck.scoring import model
from blendcheck.scoring.definitions import parse
from blendcheck.scoring.features import features
from blendcheck.scoring.reading import read

ROOT = Path(__file__).parents[2]
REAL_LISTS = ROOT.parent / "shared/data/tools"
PARAMETERS = ["name", "path", "limit", "force", "query", "data", "id"]
LAYOUTS = [
    "{lead} {one}",
    "{lead} {one} {two} {padding}",
    "{lead}\n\nArgs:\n  name: {one}\n  limit (int): {two}\n\nReturns:\n  {three}",
    "{lead}\n- {one}\n- {two}\n\nFailure modes:\nNOT_FOUND — {three}\nFAILED — anything else; nothing changed",
    "Deprecated. {lead} {three} For a whole folder, use {sibling} instead. {one} {two} {padding}",
    "{one} {lead}",
]


def rows(name):
    with (ROOT / "calibration" / name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def written_tools():
    """Definitions that put every sentence of the calibration files into one of the usual layouts."""
    sentences, bases = [row["sentence"] for row in rows("sentences.csv")], rows("padding.csv")
    third = len(sentences) // 3
    names = [f"{bases[number % len(bases)]['tool']}_{number}" for number in range(third)]
    for number, name in enumerate(names):
        base = bases[number % len(bases)]
        parts = dict(zip(("one", "two", "three"), sentences[number::third], strict=False))
        text = LAYOUTS[number % len(LAYOUTS)].format(
            lead=base["description"], padding=base["padding"], sibling=names[number - 1], **parts
        )
        properties = {
            key: {"description": sentences[-number]} if number % 5 == 0 else {} for key in PARAMETERS[: number % 7]
        }
        yield {
            "name": name,
            "description": text,
            "inputSchema": {"type": "object", "properties": properties},
            **({"annotations": {"readOnlyHint": number % 8 == 0}} if number % 4 == 0 else {}),
            **({"outputSchema": {"type": "object"}} if number % 11 == 0 else {}),
        }


def columns(entries):
    tools = parse(entries)
    names = {tool.name for tool in tools}
    found = [features(read(tool, names), compute_context_signals(tool)) for tool in tools]
    return {feature: [round(one[feature], 4) for one in found] for feature in found[0]}


def digest(values):
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:12]


def test_the_features_have_not_moved(snapshot):
    found = columns(written_tools())
    assert [feature for feature, values in found.items() if len(set(values)) == 1] == []
    assert {feature: digest(values) for feature, values in found.items()} == snapshot


@pytest.mark.skipif(not REAL_LISTS.is_dir(), reason="../shared/data is absent")
def test_the_features_of_real_tools_have_not_moved(snapshot):
    lists = {path.stem: json.loads(path.read_bytes())["tools"] for path in REAL_LISTS.glob("*.json")}
    assert {server: digest(columns(tools)) for server, tools in lists.items()} == snapshot


def test_the_weights_give_the_published_error():
    errors = []
    for row in rows("glama.csv"):
        if row["source"] == "glama-held-out":
            recorded = {term: float(row[term]) for terms in model.WEIGHTS.values() for term in terms if term != "base"}
            errors.append(abs(compute_tdqs(model.scores(recorded)) - float(row["tdqs"])))
    assert (len(errors), round(mean(errors), 2)) == (167, 0.32)


def test_every_run_gives_the_same_report(tmp_path):
    (tmp_path / "tools.json").write_text(json.dumps(list(written_tools())))
    for seed in "12":
        command = [sys.executable, "-m", "blendcheck", "score", "--file", "tools.json", "--json", seed]
        subprocess.run(
            command, cwd=tmp_path, env=os.environ | {"PYTHONHASHSEED": seed}, check=True, capture_output=True
        )
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()
