"""Hands one process's jobs to its worker, which it starts on first use, and packs up the results."""

from functools import cached_property
from pathlib import Path

from blendcheck.model.config import Config
from blendcheck.model.options import Options
from blendcheck.model.report import Tool
from blendcheck.run.baseline import Baseline
from blendcheck.run.collector import Delivery
from blendcheck.run.jobs import Job, plan
from blendcheck.run.profile import profile
from blendcheck.run.worker import Worker
from blendcheck.session.host import Host
from blendcheck.session.session import Session


class Dispatcher:
    def __init__(self, config: Config, options: Options, baseline: Baseline, host: Host | None) -> None:
        self.folder = Path.cwd()  # where the user ran the command
        self._config, self._options, self._baseline, self._host = config, options, baseline, host
        self._sent: dict[str, Tool] = {}
        self._calls_sent = 0

    @cached_property
    def _worker(self) -> Worker:
        return Worker(Session(self._config, self._host), self._options, self.folder)

    def plan(self) -> list[Job]:
        return plan(self._worker.session, self._worker.cases, self._options)

    def run(self, job: Job) -> Delivery:
        session = self._worker.session
        results = self._worker.run(job)
        for result in results:
            self._baseline.excuse(result)
        profiles = (profile(self._worker, result["tool"]) for result in results)
        news = {tool["name"]: tool for tool in profiles if tool != self._sent.get(tool["name"])}
        delivery = Delivery(results=results, tools=list(news.values()), calls=session.calls - self._calls_sent)
        if not self._sent:
            server = session.host.connect().about
            delivery["about"] = {
                "blender": session.host.blender_version,
                "server": server,
                "toolNames": [*session.tools],
            }
        self._sent |= news
        self._calls_sent = session.calls
        return delivery

    def close(self) -> None:
        if "_worker" in vars(self):
            self._worker.session.close()
