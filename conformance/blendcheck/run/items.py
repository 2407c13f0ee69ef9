"""The jobs as pytest items."""

import json
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import pytest

from blendcheck.model.errors import CannotRun
from blendcheck.model.report import FAILING
from blendcheck.model.text import printable
from blendcheck.reports.findings import blocks
from blendcheck.run.dispatcher import Dispatcher
from blendcheck.run.jobs import Job

PROPERTY = "blendcheck"  # Results ride on pytest's own reports, which xdist carries between machines.


class ConfigFile(pytest.File):
    def __init__(self, *, dispatcher: Dispatcher, **options: Any) -> None:
        super().__init__(**options)
        self.dispatcher = dispatcher

    def collect(self) -> Iterator[pytest.Collector]:
        try:
            jobs = self.dispatcher.plan()
        except CannotRun as error:
            raise self.CollectError(str(error)) from None
        if hasattr(self.config, "workerinput"):  # The longest job goes first, so that no worker is left alone with it.
            jobs.sort(key=lambda job: bool(job.tool))
        for tool, group in groupby(jobs, lambda job: job.tool):
            name = printable(tool or "all-tools")
            yield _ToolChecks.from_parent(self, name=name, dispatcher=self.dispatcher, jobs=list(group))


class _ToolChecks(pytest.Collector):
    """One tool's jobs. `--dist loadscope` keeps them on one worker, where they share their calls."""

    def __init__(self, *, dispatcher: Dispatcher, jobs: list[Job], **options: Any) -> None:
        super().__init__(**options)
        self.dispatcher, self.jobs = dispatcher, jobs

    def collect(self) -> Iterator[pytest.Item]:
        for job in self.jobs:
            name = f"{job.check}[{printable(job.label)}]" if job.label else job.check
            yield _Check.from_parent(self, name=name, dispatcher=self.dispatcher, job=job)


class _Check(pytest.Item):
    def __init__(self, *, dispatcher: Dispatcher, job: Job, **options: Any) -> None:
        super().__init__(**options)
        self.dispatcher, self.job = dispatcher, job

    def runtest(self) -> None:
        try:
            delivery = self.dispatcher.run(self.job)
        except CannotRun as error:
            self.session.shouldstop = str(error)
            pytest.fail(str(error), pytrace=False)
        self.user_properties.append((PROPERTY, json.dumps(delivery)))
        results = delivery["results"]
        statuses = {result["status"] for result in results}
        if failing := [result for result in results if result["status"] in FAILING]:
            pytest.fail("\n".join(blocks(failing)), pytrace=False)
        if "known" in statuses:
            pytest.xfail("in the baseline")
        if statuses == {"skip"}:
            pytest.skip(printable(results[0]["message"]))
        for result in results:
            if result["status"] == "warn":
                self.warn(pytest.PytestWarning(printable(result["message"])))

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, pytest.fail.Exception):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.job.tool} {self.name}"
