"""The checks as pytest items, and the report that their results add up to."""

import dataclasses
import json
import time
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import pytest

from blendcheck.cases.study import Study
from blendcheck.model import config as configs
from blendcheck.model.config import Config
from blendcheck.model.errors import CannotRun
from blendcheck.model.options import CHECK_IDS, Options
from blendcheck.model.report import FAILING, SCHEMA_VERSION, Report, Result, Tool
from blendcheck.model.text import printable
from blendcheck.reports import output, terminal
from blendcheck.run import jobs as engine
from blendcheck.run import reach
from blendcheck.run.baseline import DEFAULT_NAME, Baseline
from blendcheck.sandbox import cores
from blendcheck.session.host import Host
from blendcheck.session.session import Session

PROPERTY = "blendcheck"  # Results ride on pytest's own reports, which xdist carries between machines.


def find_config(pytest_config: pytest.Config, named: Path | None = None) -> Config:
    given = named or pytest_config.getoption("blendcheck_config")
    return configs.find(given and pytest_config.invocation_params.dir / given, folder=pytest_config.rootpath)


def open_session(config: Config, host: Host | None = None) -> Session:
    """Start the server and its Blender, and prove that they are joined."""
    server_session = Session(config, host)
    try:
        reach.prove(server_session)
    except BaseException:
        server_session.close()
        raise
    return server_session


class Run:
    """The plugin object for one run. Under xdist each worker has one, and the controller's collects the results."""

    def __init__(self, config: Config, options: Options, host: Host | None = None) -> None:
        self.config, self.options, self.host = config, options, host
        self.on_progress: Callable[[int, int, Result], None] = lambda done, total, result: None
        self.refusal: str | None = None  # why the run could not go on
        path = options.baseline or (config.baseline and config.resolve(config.baseline))
        default = config.root / DEFAULT_NAME
        self.baseline = Baseline(
            Path(path) if path else default if options.update_baseline or default.exists() else None, options
        )
        self._folder = Path.cwd()
        self._started = time.perf_counter()
        self._study: Study | None = None
        self._about: dict[str, Any] = {}
        self._tools: dict[str, Tool] = {}
        self._results: list[Result] = []
        self._done = self._total = 0

    @classmethod
    def from_pytest(cls, pytest_config: pytest.Config, named: Path | None) -> "Run":
        options = Options.parsed(pytest_config.option, "blendcheck_")
        if pytest_config.getoption("update_snapshots", False):  # syrupy's --snapshot-update
            options = dataclasses.replace(options, update_snapshots=True)
        try:
            return cls(find_config(pytest_config, named), options)
        except CannotRun as error:
            raise pytest.UsageError(str(error)) from None

    @property
    def study(self) -> Study:
        if not self._study:
            host = self.host or Host(self.config)
            for check in self.options.check or CHECK_IDS:  # while Blender starts
                engine.module_of(check)
            self._study = Study(open_session(self.config, host), self.options, self._folder)
        return self._study

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
        if file_path.name == self.config.path.name and file_path.samefile(self.config.path):
            return _ConfigFile.from_parent(parent, path=file_path, run=self)
        return None

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        config = session.config
        cores.keep_to_share()
        self._folder = Path(getattr(config, "workerinput", {}).get(PROPERTY, self._folder))
        if config.getoption("blendcheck_only"):  # Remote workers refuse a path on the command line.
            config.args.clear()
        named = (config.invocation_params.dir / argument.partition("::")[0] for argument in config.args)
        if not any(self.config.path.is_relative_to(path) for path in named):
            config.args.append(str(self.config.path))

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput[PROPERTY] = str(self._folder)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.refusal = self.refusal or str(report.longrepr)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._total = len(session.items)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: list[str]) -> None:
        self._total = len(ids)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        payload = dict(report.user_properties).get(PROPERTY)
        if report.when == "teardown" and payload:
            self._record(json.loads(str(payload)))
        elif report.failed and not payload:
            self.refusal = self.refusal or report.longreprtext

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self._study:
            self._study.session.close()
        if hasattr(session.config, "workerinput") or not self._results:
            return
        option = session.config.option
        complete = self._done == self._total and not self.refusal
        whole = complete and not (
            self.options.tool or option.keyword or any("::" in argument for argument in session.config.args)
        )
        if self.options.update_baseline:
            if complete:
                self.baseline.write(self._results, whole)
        elif complete and (stale := self.baseline.stale(self._results, whole)):
            self._results += [_stale_result(*entry) for entry in stale]
            session.exitstatus = pytest.ExitCode.TESTS_FAILED
        if option.blendcheck_json:
            output.write_reports(self.report(), {"json": option.blendcheck_json})

    @pytest.hookimpl(optionalhook=True)
    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        for result in self._results:
            if result.get("stale"):
                terminalreporter.line(
                    printable(f"FAILED {result['tool']} {result['check']}: {result['message']}"), red=True
                )

    def report(self) -> Report:
        order = {name: index for index, name in enumerate(self._about["order"])}
        return {
            "schemaVersion": SCHEMA_VERSION,
            "blender": self._about["blender"],
            "server": self._about["server"],
            "seed": self.options.seed,
            "seconds": round(time.perf_counter() - self._started, 2),
            "faultPoints": sum(len(result.get("points", ())) for result in self._results),
            "toolNames": list(order),
            "tools": sorted(self._tools.values(), key=lambda tool: order[tool["name"]]),
            "results": sorted(
                self._results,
                key=lambda result: (order.get(result["tool"], len(order)), CHECK_IDS.index(result["check"])),
            ),
        }

    def payload(self, results: list[Result]) -> dict[str, Any]:
        """What a worker tells the controller after a job: its results, and whatever it has not yet said."""
        server_session = self.study.session
        about = {
            "blender": server_session.host.blender_version,
            "server": server_session.host.connect().about,
            "order": list(server_session.tools),
        }
        tools = (engine.describe_tool(self.study, result["tool"]) for result in results)
        news = [tool for tool in tools if tool != self._tools.get(tool["name"])]
        return {"results": results, "tools": news, "about": {} if self._about else about}

    def _record(self, payload: dict[str, Any]) -> None:
        self._about |= payload["about"]
        for tool in payload["tools"]:
            if tool["exercised"] or tool["name"] not in self._tools:
                self._tools[tool["name"]] = tool
        self._results += payload["results"]
        self._done += 1
        self.on_progress(self._done, self._total, payload["results"][-1])


def _stale_result(tool: str, check: str) -> Result:
    message = "it is in the baseline, but no longer fails: remove the entry, or run with --update-baseline"
    return Result(tool=tool, check=check, case="", status="fail", message=message, findings=[], seconds=0, stale=True)


class _ConfigFile(pytest.File):
    def __init__(self, *, run: Run, **options: Any) -> None:
        super().__init__(**options)
        self.run = run

    def collect(self) -> Iterator[pytest.Collector]:
        try:
            jobs = engine.plan(self.run.study)
        except CannotRun as error:
            raise self.CollectError(str(error)) from None
        if hasattr(self.config, "workerinput"):  # The longest job goes first, so that no worker is left alone with it.
            jobs.sort(key=lambda job: job.check != "chains")
        for tool, group in groupby(jobs, lambda job: job.tool):
            yield _ToolChecks.from_parent(self, name=printable(tool or "all-tools"), run=self.run, jobs=list(group))


class _ToolChecks(pytest.Collector):
    """One tool's jobs. `--dist loadscope` keeps them on one worker, where they share their calls."""

    def __init__(self, *, run: Run, jobs: list[engine.Job], **options: Any) -> None:
        super().__init__(**options)
        self.run, self.jobs = run, jobs

    def collect(self) -> Iterator[pytest.Item]:
        for job in self.jobs:
            name = f"{job.check}[{printable(job.label)}]" if job.label else job.check
            yield _Check.from_parent(self, name=name, run=self.run, job=job)


class _Check(pytest.Item):
    def __init__(self, *, run: Run, job: engine.Job, **options: Any) -> None:
        super().__init__(**options)
        self.run, self.job = run, job

    def runtest(self) -> None:
        try:
            results = engine.run(self.run.study, self.job)
        except CannotRun as error:
            self.session.shouldstop = str(error)
            pytest.fail(str(error), pytrace=False)
        for result in filter(self.run.baseline.excuses, results):
            result["status"] = "known"
        self.user_properties.append((PROPERTY, json.dumps(self.run.payload(results))))
        statuses = {result["status"] for result in results}
        if statuses & set(FAILING):
            pytest.fail(
                "\n".join(terminal.blocks([result for result in results if result["status"] in FAILING])), pytrace=False
            )
        if "known" in statuses:
            pytest.xfail("in the baseline")
        if statuses == {"skip"}:
            pytest.skip(printable(results[0]["message"]))
        for result in results:
            if result["status"] == "warn":
                self.warn(pytest.PytestWarning(printable(result["message"])))

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        return (
            str(excinfo.value)
            if isinstance(excinfo.value, pytest.fail.Exception)
            else super().repr_failure(excinfo, style)
        )

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.job.tool} {self.name}"
