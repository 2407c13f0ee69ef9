"""Runs jobs against one server and its Blender."""

import time
from collections.abc import Callable
from pathlib import Path

from blendcheck.cases.cases import Cases
from blendcheck.cases.trials import Trials
from blendcheck.checks.chains import Pool
from blendcheck.checks.registry import CHECKS, Check
from blendcheck.checks.rule import crash
from blendcheck.checks.subject import Subject
from blendcheck.checks.verdict import Verdict, failures
from blendcheck.client.tool import Tool
from blendcheck.model.case import Case
from blendcheck.model.errors import CannotRun, Lost, Skip, StillRendering, Untested
from blendcheck.model.finding import fingerprint
from blendcheck.model.options import Options
from blendcheck.model.report import Result
from blendcheck.run.jobs import Job, selected_tools
from blendcheck.run.results import Outcome, rerun_command, result_of
from blendcheck.session.observation import Observation
from blendcheck.session.session import Session


class _WatchedCases(Cases):
    """Notes which tools' cases are asked for. Their calls may have been made long before, for another job."""

    consulted: set[str]

    def successes(self, tool: Tool, wanted: Callable[[Case], bool] = bool) -> list[tuple[Case, Observation]]:
        self.consulted.add(tool.name)
        return super().successes(tool, wanted)


class Worker:
    def __init__(self, session: Session, options: Options, folder: Path) -> None:
        """`folder` is where the user ran the command."""
        self.session, self.options = session, options
        self.cases = _WatchedCases(session, options.seed)
        self.trials = Trials(session, self.cases, options.seed)
        self._folder = folder
        self._failed: dict[Job, bool] = {}

    @property
    def tools_used(self) -> set[str]:
        """The tools on whose calls the last job drew."""
        return self.session.coverage.called | self.cases.consulted

    def run(self, job: Job, only: list[str] | None = None) -> list[Result]:
        """`only` narrows the tools of a job that spans them."""
        started = time.perf_counter()
        self.session.coverage.called, self.cases.consulted = {job.tool} - {""}, set()
        outcomes = self._outcomes(job, only)
        seconds = round((time.perf_counter() - started) / len(outcomes), 4)
        results = [result_of(job._replace(tool=tool), outcome, seconds) for tool, outcome in outcomes.items()]
        is_only_case = not job.tool or len(self.cases.names(self.session.tool(job.tool))) == 1
        for found in (found for result in results for found in result["findings"]):
            found["fingerprint"] = fingerprint(found)
            found["rerun"] = rerun_command(job, found, is_only_case, self.session.config, self.options, self._folder)
        return results

    def _outcomes(self, job: Job, only: list[str] | None = None) -> dict[str, Outcome]:
        check = CHECKS[job.check]
        tools = [self.session.tool(job.tool)] if job.tool else selected_tools(self.session, self.options)
        tools = [tool for tool in tools if only is None or tool.name in only]
        try:
            if isinstance(check, Check):
                return {job.tool: self._judge(check, job)}
            return dict(check.run(Pool(tools, self.options, self.session, self.cases, self._fails_alone)))
        except CannotRun:
            raise
        except Exception as error:  # blendcheck's own fault, which must not end the run for the other jobs
            return {tool.name: error for tool in tools}

    def _judge(self, check: Check, job: Job) -> Outcome:
        try:
            case = self._case_of(job)
            subject = Subject(self.session.tool(job.tool), case, self.options, self.session, self.cases, self.trials)
            verdict = check.run(subject)
        except StillRendering as error:
            self._failed[job] = False
            return Untested(str(error))
        except Lost as error:
            verdict = Verdict([crash(error)])
        except (Skip, Untested) as reason:
            found = check.without_case(self.cases, self.session.tool(job.tool)) if check.without_case else []
            if not found:
                self._failed[job] = False
                return reason
            verdict = Verdict(found)
        self._failed[job] = bool(failures(verdict.findings))
        return verdict

    def _case_of(self, job: Job) -> Case:
        case = self.cases.get(self.session.tool(job.tool), job.case)
        if not job.mode:
            return case
        tool = self.session.tool(job.tool)
        self.cases.log.first(tool, case)
        in_mode = case.model_copy(update={"mode": job.mode, "name": job.label})
        try:
            self.cases.log.first(tool, in_mode)
        except Untested as refusal:  # `context` judges the refusal.
            raise Skip(f"from {job.mode} mode, {refusal}") from None
        return in_mode

    def _fails_alone(self, tool: Tool, checks: tuple[str, ...]) -> bool:
        for job in (Job(tool.name, check, case) for check in checks for case in self.cases.names(tool)):
            if job not in self._failed:
                self._outcomes(job)
            if self._failed.get(job):
                return True
        return False
