"""Hands one process's jobs to its worker, which it starts on first use, and packs up the results."""

import functools
from pathlib import Path

from blendcheck.model.config import Config
from blendcheck.model.options import Options
from blendcheck.model.report import Tool
from blendcheck.run.baseline import Baseline
from blendcheck.run.carry import Carried, Carrier
from blendcheck.run.collector import Delivery
from blendcheck.run.jobs import Job, plan
from blendcheck.run.memory.store import Memory
from blendcheck.run.memory.usage import Usage, key_of, server_digest, tool_digest
from blendcheck.run.profile import profile
from blendcheck.run.worker import Worker
from blendcheck.session.host import Host
from blendcheck.session.session import Session


class Dispatcher:
    def __init__(self, config: Config, options: Options, baseline: Baseline, memory: Memory, host: Host | None) -> None:
        self.folder = Path.cwd()  # where the user ran the command
        self._config, self._options, self._host = config, options, host
        self._baseline, self._memory = baseline, memory
        self._sent: dict[str, Tool] = {}
        self._calls_sent = 0

    @functools.cached_property
    def _worker(self) -> Worker:
        return Worker(Session(self._config, self._host), self._options, self.folder)

    @functools.cached_property
    def _carrier(self) -> Carrier:
        return Carrier(self._memory, self._worker.session, self._options)

    @functools.cached_property
    def _server_digest(self) -> str:
        return server_digest(self._worker.session, self._options)

    def plan(self) -> list[Job]:
        jobs = plan(self._worker.session, self._worker.cases, self._options)
        failed = [job for job in jobs if self._options.last_failed and self._memory.has_failed(key_of(job))]
        return failed or jobs

    def run(self, job: Job) -> Delivery:
        session = self._worker.session
        # A job that spans only the chosen tools is not the one that spans them all.
        is_remembered = self._options.is_repeatable and bool(job.tool or not self._options.tool)
        carried = self._carrier.carry(job) if is_remembered and self._options.changed else None
        if carried:
            fresh = self._worker.run(job, only=carried.changed) if carried.changed else []
        else:
            carried, fresh = Carried([], [], []), self._worker.run(job)
        results = [*carried.results, *fresh]
        for result in results:
            self._baseline.excuse(result)
        profiles = [*carried.profiles, *(profile(self._worker, result["tool"]) for result in fresh)]
        news = {tool["name"]: tool for tool in profiles if tool != self._sent.get(tool["name"])}
        delivery = Delivery(results=results, tools=list(news.values()), calls=session.calls - self._calls_sent)
        if is_remembered and not carried.results:
            delivery["usage"] = self._usage(job)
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

    def _usage(self, job: Job) -> Usage:
        session = self._worker.session
        return Usage(
            job=key_of(job),
            tools={name: tool_digest(session, name) for name in self._worker.tools_used},
            server=self._server_digest,
            code=session.coverage.take_news(),
            shared=session.coverage.shared(),
        )
