"""Writes generated cases as config."""

from typing import Any

import tomli_w

from blendcheck.model import jsontree
from blendcheck.model.case import GENERATED
from blendcheck.model.config import Config
from blendcheck.model.report import Report


def as_config(report: Report, config: Config) -> str:
    """A table for each tool with a generated case. It repeats the tool's settings, since it replaces their table."""
    tables: dict[str, Any] = {}
    for tool in report["tools"]:
        for case in tool["cases"]:
            # TOML has no null, so such a case stays a generated one.
            if case["name"] == GENERATED and all(value is not None for _, value in jsontree.walk(case)):
                settings = config.settings(tool["name"]).model_dump(exclude_defaults=True)
                tables[tool["name"]] = settings | {"cases": [case | {"name": case["fixture"], "variants": True}]}
    return tomli_w.dumps({"tools": tables})
