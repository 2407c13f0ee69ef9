"""The fitted part of the estimate: a weighted sum of features for each dimension. calibration/fit.py writes it."""

import json
from collections.abc import Mapping
from pathlib import Path

Weights = dict[str, dict[str, float]]

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
WEIGHTS: Weights = json.loads(WEIGHTS_FILE.read_bytes())


def scores(features: Mapping[str, float], weights: Weights = WEIGHTS) -> dict[str, int]:
    values = {**features, "base": 1.0}
    return {
        dimension: min(5, max(1, int(sum([weight * values[term] for term, weight in terms.items()]) + 0.5)))
        for dimension, terms in weights.items()
    }
