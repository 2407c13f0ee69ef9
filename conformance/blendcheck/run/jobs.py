"""Plans the jobs of a run: tool by case by check."""

from fnmatch import fnmatchcase
from typing import NamedTuple

from blendcheck.cases import operations
from blendcheck.cases.cases import Cases
from blendcheck.checks.registry import CHECKS, Check
from blendcheck.client.tool import Tool
from blendcheck.model.case import OTHER_MODES, Mode
from blendcheck.model.errors import CannotRun
from blendcheck.model.options import Options
from blendcheck.model.text import suggest
from blendcheck.session.session import Session


class Job(NamedTuple):
    tool: str  # empty for a check that spans the tools
    check: str
    case: str = ""
    mode: Mode | None = None

    @property
    def label(self) -> str:
        return f"{self.case}@{self.mode}" if self.mode else self.case


def selected_checks(options: Options) -> list[str]:
    for check in options.check:
        if check not in CHECKS:
            raise CannotRun(f"there is no check {check!r}; {suggest(check, CHECKS)}")
    return [check for check in CHECKS if check in (options.check or CHECKS)]


def selected_tools(session: Session, options: Options) -> list[Tool]:
    for pattern in session.config.tools:
        if not _matching(session, pattern):
            hint = suggest(pattern, session.tools)
            raise CannotRun(f"{session.config.path}: tools.{pattern}: the server has no such tool; {hint}")
    names = (name for pattern in options.tool for name in _matching(session, pattern) or [pattern])
    return [session.tool(name) for name in dict.fromkeys(names) or session.tools]


def _matching(session: Session, pattern: str) -> list[str]:
    """The name of a tool that was split stands for all its operations."""
    if pattern in session.tools:
        return [pattern]
    return [
        tool.name
        for tool in session.tools.values()
        if fnmatchcase(tool.name, pattern) or (tool.whole and fnmatchcase(tool.whole.name, pattern))
    ]


def plan(session: Session, cases: Cases, options: Options) -> list[Job]:
    checks = [CHECKS[check] for check in selected_checks(options)]
    operations.split(session)
    jobs = [
        Job(tool.name, check.id, case, mode)
        for tool in selected_tools(session, options)
        for case in cases.names(tool)
        for mode in (None, *(OTHER_MODES if options.all_modes else ()))
        for check in checks
        if isinstance(check, Check) and (mode is None or check.all_modes)
    ]
    if not options.case:
        return jobs + [Job("", check.id) for check in checks if not isinstance(check, Check)]
    labels = {job.label for job in jobs}
    for label in options.case:
        if label not in labels:
            raise CannotRun(f"no case is named {label!r}; {suggest(label, labels)}")
    return [job for job in jobs if job.label in options.case]
