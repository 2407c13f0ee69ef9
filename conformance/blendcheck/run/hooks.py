"""The pytest hooks of one run. Under xdist each worker has a set, and the controller's collects the results."""

import dataclasses
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

from blendcheck.model import config as configs
from blendcheck.model.config import Config
from blendcheck.model.errors import CannotRun
from blendcheck.model.options import Options
from blendcheck.model.report import Result, tested_something
from blendcheck.model.text import printable
from blendcheck.reports import output
from blendcheck.run.baseline import Baseline
from blendcheck.run.collector import Collector, Delivery
from blendcheck.run.dispatcher import Dispatcher
from blendcheck.run.items import PROPERTY, ConfigFile
from blendcheck.run.memory.store import Memory
from blendcheck.run.plugins import load_plugins
from blendcheck.sandbox import cores
from blendcheck.session.host import Host


def find_config(pytest_config: pytest.Config, named: Path | None = None) -> Config:
    given = named or pytest_config.getoption("blendcheck_config")
    return configs.find(given and pytest_config.invocation_params.dir / given, folder=pytest_config.rootpath)


class RunHooks:
    def __init__(self, config: Config, options: Options, host: Host | None = None) -> None:
        load_plugins(config)
        self.collector = Collector(options.seed)
        self.on_progress: Callable[[int, int, Result], None] = lambda done, total, result: None
        self.refusal: str | None = None  # why the run could not go on
        self.config, self._options = config, options
        self._baseline = Baseline(config, options)
        self._memory = Memory(config)
        self._dispatcher = Dispatcher(config, options, self._baseline, self._memory, host)

    @classmethod
    def from_pytest(cls, pytest_config: pytest.Config, named: Path | None) -> "RunHooks":
        options = Options.parsed(pytest_config.option, "blendcheck_")
        if pytest_config.getoption("update_snapshots", False):  # syrupy's --snapshot-update
            options = dataclasses.replace(options, update_snapshots=True)
        try:
            return cls(find_config(pytest_config, named), options)
        except CannotRun as error:
            raise pytest.UsageError(str(error)) from None

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
        if file_path.name == self.config.path.name and file_path.samefile(self.config.path):
            return ConfigFile.from_parent(parent, path=file_path, dispatcher=self._dispatcher)
        return None

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        config = session.config
        cores.keep_to_share()
        if hasattr(config, "workerinput"):
            self._dispatcher.folder = Path(config.workerinput[PROPERTY])
        if config.getoption("blendcheck_only"):  # Remote workers refuse a path on the command line.
            config.args.clear()
        named = (config.invocation_params.dir / argument.partition("::")[0] for argument in config.args)
        if not any(self.config.path.is_relative_to(path) for path in named):
            config.args.append(str(self.config.path))

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput[PROPERTY] = str(self._dispatcher.folder)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.refusal = self.refusal or str(report.longrepr)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.collector.jobs_planned = sum(item.path == self.config.path for item in session.items)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: list[str]) -> None:
        self.collector.jobs_planned = sum(id.partition("::")[0].endswith(self.config.path.name) for id in ids)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        sent = dict(report.user_properties).get(PROPERTY)
        if report.when == "teardown" and sent:
            delivery: Delivery = json.loads(str(sent))
            self.collector.add(delivery)
            if "usage" in delivery:
                self._memory.note(delivery["usage"], delivery["results"], worker=getattr(report, "worker_id", None))
            self.on_progress(self.collector.jobs_done, self.collector.jobs_planned, delivery["results"][-1])
        elif report.failed and not sent and report.fspath.endswith(self.config.path.name):
            self.refusal = self.refusal or report.longreprtext

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        self._dispatcher.close()
        if hasattr(session.config, "workerinput") or not self.collector.results:
            return
        self._memory.save(self.collector.tools)
        if self.collector.jobs_done == self.collector.jobs_planned and not self.refusal:
            self._settle_baseline(session)
        if not tested_something(self.collector.results) and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED
        if path := session.config.option.blendcheck_json:
            output.write_reports(self.collector.report(), {"json": path})

    @pytest.hookimpl(optionalhook=True)
    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self.collector.results and not tested_something(self.collector.results):
            terminalreporter.line("FAILED blendcheck: nothing was tested", red=True)
        for result in self.collector.results:
            if result.get("stale"):
                line = f"FAILED {result['tool']} {result['check']}: {result['message']}"
                terminalreporter.line(printable(line), red=True)

    def _settle_baseline(self, session: pytest.Session) -> None:
        picks_items = session.config.option.keyword or any("::" in argument for argument in session.config.args)
        has_every_tool = not (self._options.tool or picks_items)
        if self._options.update_baseline:
            if tested_something(self.collector.results):  # A dead server's failures are no baseline.
                self._baseline.write(self.collector.results, has_every_tool)
        elif stale := self._baseline.stale_results(self.collector.results, has_every_tool):
            self.collector.results += stale
            session.exitstatus = pytest.ExitCode.TESTS_FAILED
