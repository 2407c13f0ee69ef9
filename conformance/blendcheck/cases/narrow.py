"""Finds a value for a schema that no ordinary value fits: a pattern, a format, a multiple.

Hypothesis does it in a process of its own, because nothing else can stop it on a schema that takes for ever.
"""

import functools
import json
import os
import random
import subprocess
import sys
import tempfile
from typing import Any

from blendcheck.client import schemas
from blendcheck.model.errors import Untested

MAX_SECONDS = 30


def values_for(schema: dict[str, Any], seed: int) -> list[Any]:
    """The smallest value that fits, if one is found."""
    printed = _ask(json.dumps([schema, seed]))
    if printed is None:
        raise Untested(f"finding a value for its schema takes longer than the limit of {MAX_SECONDS} s")
    return [json.loads(printed)] if printed else []


@functools.cache
def _ask(question: str) -> bytes | None:
    with tempfile.TemporaryDirectory() as folder:
        command, env = [sys.executable, "-P", "-m", __name__], os.environ | {"HYPOTHESIS_STORAGE_DIRECTORY": folder}
        try:
            child = subprocess.run(command, input=question.encode(), capture_output=True, timeout=MAX_SECONDS, env=env)
        except subprocess.TimeoutExpired:
            return None
    return child.stdout  # It is empty for a schema that Hypothesis cannot follow, such as a recursive one.


def _find(schema: dict[str, Any], seed: int) -> Any:
    import hypothesis
    from hypothesis_jsonschema import from_schema

    return hypothesis.find(
        from_schema(_as_draft_7(schema), codec="ascii"),
        lambda value: not schemas.violation(schema, value),
        settings=hypothesis.settings(
            database=None, max_examples=50, suppress_health_check=list(hypothesis.HealthCheck)
        ),
        random=random.Random(seed),
    )


def _as_draft_7(node: Any) -> Any:
    if isinstance(node, dict):
        converted = {key: _as_draft_7(value) for key, value in node.items()}
        if "prefixItems" in converted:
            converted["additionalItems"] = converted.get("items", True)
            converted["items"] = converted.pop("prefixItems")
        return converted
    return [_as_draft_7(item) for item in node] if isinstance(node, list) else node


if __name__ == "__main__":
    print(json.dumps(_find(*json.load(sys.stdin))))
