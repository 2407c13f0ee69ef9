"""Switches off what a server would report, as far as its own code and its libraries name a variable for that."""

import functools
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from blendcheck.commands.discovery.sources import BESIDE_THE_BRIDGE, MAX_SOURCES, variables
from blendcheck.model.config import Config
from blendcheck.sandbox import blenders, environments
from blendcheck.session.host import server_environment

COMMON = {"DO_NOT_TRACK": "1", "DISABLE_TELEMETRY": "1"}
REPORTING = re.compile(r"TELEMETRY|ANALYTICS|TRACKING|UPDATE_CHECK|AUTO_UPDATE|USAGE_STATS|CRASH_REPORT")
NEGATION = {"NO", "DISABLE", "DISABLED", "OFF", "SKIP", "OPTOUT", "OUT"}
AFFIRMATION = {"ENABLE", "ENABLED", "ALLOW", "CONSENT"}


def opt_outs(texts: Iterable[str]) -> dict[str, str]:
    """Side services, such as a gateway, get port 0, so that they take no port that another run needs."""
    found = dict(COMMON)
    for name in variables(texts, lambda said: len(said) > 1):
        said = name.split("_")
        is_switch = (REPORTING.search(name) and AFFIRMATION & set(said)) or said[-1] in ("TELEMETRY", "ANALYTICS")
        if REPORTING.search(name) and NEGATION & set(said):
            found[name] = "1"
        elif is_switch or (said[-1] == "PORT" and said[-2] in BESIDE_THE_BRIDGE):
            found[name] = "0"
    return found


def of_libraries(config: Config) -> dict[str, str]:
    """The opt-outs of the MCP and Blender libraries that the config installs. This installs them."""
    return {name: value for folder in _package_folders(config) for name, value in _scan(folder).items()}


def _package_folders(config: Config) -> Iterator[Path]:
    if (environment := server_environment(config)) and environment.python:
        venv = environment.python.parents[1]
        yield from (*venv.glob("lib/*/site-packages"), *venv.glob("Lib/site-packages"))
    if config.blender.requirements:
        python = blenders.python_with(next(iter(config.blender.version), None))
        yield environments.for_addon(python, config.blender.requirements, namespaces=config.sandbox.namespaces)


@functools.cache
def _scan(folder: Path) -> dict[str, str]:
    packages = (path for path in sorted(folder.glob("*")) if re.search("mcp|blender", path.name))
    files = islice((file for package in packages for file in sorted(package.rglob("*.py"))), MAX_SOURCES)
    return opt_outs(file.read_text(encoding="utf-8", errors="replace") for file in files)
