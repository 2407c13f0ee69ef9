"""Adds the results of the jobs up to a report."""

import time
from typing import NotRequired, TypedDict

from blendcheck.checks.registry import CHECKS
from blendcheck.model.report import SCHEMA_VERSION, Report, Result, Tool
from blendcheck.reports.causes import find_causes
from blendcheck.run.memory.usage import Usage
from blendcheck.run.profile import merge


class About(TypedDict):
    blender: str
    server: dict[str, str]
    toolNames: list[str]


class Delivery(TypedDict):
    """What a worker sends after a job."""

    results: list[Result]
    tools: list[Tool]  # the profiles that have changed since it last sent them
    calls: int
    usage: NotRequired[Usage]  # unless the results cannot serve a later run
    about: NotRequired[About]  # with its first delivery


class Collector:
    def __init__(self, seed: int) -> None:
        self.results: list[Result] = []
        self.jobs_done = self.jobs_planned = 0
        self._seed = seed
        self._started = time.perf_counter()
        self._about = About(blender="", server={}, toolNames=[])
        self.tools: dict[str, Tool] = {}
        self._calls = 0

    def add(self, delivery: Delivery) -> None:
        self._about = delivery.get("about", self._about)
        for tool in delivery["tools"]:
            earlier = self.tools.get(tool["name"])
            self.tools[tool["name"]] = merge(earlier, tool) if earlier else tool
        self.results += delivery["results"]
        self._calls += delivery["calls"]
        self.jobs_done += 1

    def report(self) -> Report:
        tools = {name: index for index, name in enumerate(self._about["toolNames"])}
        checks = {check: index for index, check in enumerate(CHECKS)}
        results = sorted(
            self.results,
            key=lambda result: (tools.get(result["tool"], len(tools)), checks.get(result["check"], len(checks))),
        )
        ran = {result["check"] for result in results}
        report: Report = {
            "schemaVersion": SCHEMA_VERSION,
            "blender": self._about["blender"],
            "server": self._about["server"],
            "toolNames": self._about["toolNames"],
            "seed": self._seed,
            "seconds": round(time.perf_counter() - self._started, 2),
            "faultPoints": sum(len(result.get("points", ())) for result in results),
            "calls": self._calls,
            "checks": [check for check in CHECKS if check in ran],
            "causes": find_causes(results),
            "tools": sorted(self.tools.values(), key=lambda tool: tools[tool["name"]]),
            "results": results,
        }
        if self.jobs_done < self.jobs_planned:
            report["interrupted"] = True
        return report
