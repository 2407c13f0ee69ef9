"""Plans the jobs of a run (tool x case x check), and turns each into results."""

import shlex
import time
import traceback
from collections.abc import Iterator
from fnmatch import fnmatchcase
from importlib import import_module
from types import ModuleType
from typing import NamedTuple

from blendcheck.cases.study import Study
from blendcheck.checks.context import OTHER_MODES
from blendcheck.checks.verdict import Verdict, loss
from blendcheck.client.tool import Tool
from blendcheck.model import config as configs
from blendcheck.model.case import Case, Mode
from blendcheck.model.change import describe
from blendcheck.model.errors import CannotRun, Lost, Skip, Untested
from blendcheck.model.options import CHECK_IDS
from blendcheck.model.report import Finding, Result, Status
from blendcheck.model.report import Tool as ToolReport
from blendcheck.model.text import suggest

# The checks that --all-modes repeats from each mode.
MODAL_CHECKS = ("refs-resolve", "undo-step", "rollback", "failure-modes", "composite", "batch")


class Job(NamedTuple):
    tool: str  # empty for `chains`, which spans the tools
    check: str
    case: str = ""
    mode: Mode | None = None

    @property
    def label(self) -> str:
        return f"{self.case}@{self.mode}" if self.mode else self.case


def module_of(check: str) -> ModuleType:
    return import_module(f"blendcheck.checks.{check.replace('-', '_')}")


def selected_tools(study: Study) -> list[Tool]:
    session = study.session
    for pattern in study.config.tools:
        if not any(name == pattern or fnmatchcase(name, pattern) for name in session.tools):
            hint = suggest(pattern, session.tools)
            raise CannotRun(f"{study.config.path}: tools.{pattern}: the server has no such tool; {hint}")
    return [session.tool(name) for name in dict.fromkeys(study.options.tool or session.tools)]


def plan(study: Study) -> list[Job]:
    options = study.options
    checks = [check for check in CHECK_IDS if check in (options.check or CHECK_IDS)]
    jobs = [
        Job(tool.name, check, case, mode)
        for tool in selected_tools(study)
        for case in study.case_names(tool)
        for mode in (None, *(OTHER_MODES if options.all_modes else ()))
        for check in checks
        if check != "chains" and (mode is None or check in MODAL_CHECKS)
    ]
    if options.case:
        labels = {job.label for job in jobs}
        for label in set(options.case) - labels:
            raise CannotRun(f"no case is named {label!r}; {suggest(label, labels)}")
        return [job for job in jobs if job.label in options.case]
    return [*jobs, Job("", "chains")] if "chains" in checks else jobs


def run(study: Study, job: Job) -> list[Result]:
    started = time.perf_counter()
    try:
        outcomes = _chains(study) if job.check == "chains" else {job.tool: _verdict(study, job)}
    except CannotRun:
        raise
    except Exception as error:
        outcomes = dict.fromkeys([job.tool] if job.tool else [tool.name for tool in selected_tools(study)], error)
    seconds = round((time.perf_counter() - started) / len(outcomes), 4)
    return [_result(study, job._replace(tool=tool), outcome, seconds) for tool, outcome in outcomes.items()]


def describe_tool(study: Study, name: str) -> ToolReport:
    tool = study.session.tools[name]
    calls = [seen for (owner, _), seen in study.observed.items() if owner == name and seen.reply.ok]
    cases = [study.generated[name]] if name in study.generated else study.config.settings(name).cases
    about: ToolReport = {
        "name": name,
        "exercised": bool(calls),
        "definition": tool.definition,
        "returns": sorted({ref.key for seen in calls for ref in seen.refs}),
        "takes": sorted({use.key for seen in calls for use in seen.lookups}),
        "changes": [change for seen in calls for change in seen.data_changes][:3],
        "cases": [case.model_dump(exclude_defaults=True) for case in cases],
    }
    if reason := study.why_skipped(tool):
        about["skipped"] = reason
    return about


def _verdict(study: Study, job: Job) -> Verdict | Exception:
    tool = study.session.tools[job.tool]
    try:
        case = _in_mode(study, tool, study.case(tool, job.case), job)
        verdict: Verdict = module_of(job.check).check(study, tool, case)
    except Lost as error:
        verdict = Verdict([loss(error)], "")
    except (Skip, Untested) as reason:
        return reason
    study.failed[job.tool, job.label, job.check] = verdict.fails
    return verdict


def _in_mode(study: Study, tool: Tool, case: Case, job: Job) -> Case:
    if not job.mode:
        return case
    study.observe(tool, case)
    variant = case.model_copy(update={"mode": job.mode, "name": job.label})
    try:
        study.observe(tool, variant)
    except Untested as refusal:  # `context` judges the refusal.
        raise Skip(f"from {job.mode} mode, {refusal}") from None
    return variant


def _chains(study: Study) -> dict[str, Verdict | Exception]:
    from blendcheck.checks import chains

    def failures(tool: Tool, checks: tuple[str, ...]) -> Iterator[bool]:
        for job in (Job(tool.name, check, case) for check in checks for case in study.case_names(tool)):
            if (tool.name, job.label, job.check) not in study.failed:
                _verdict(study, job)
            yield study.failed.get((tool.name, job.label, job.check), False)

    return dict(chains.check(study, selected_tools(study), lambda tool, checks: any(failures(tool, checks))))


def _result(study: Study, job: Job, outcome: Verdict | Exception, seconds: float) -> Result:
    status: Status
    findings: list[Finding] = []
    if isinstance(outcome, Verdict):
        findings = sorted(outcome.findings, key=lambda found: found["severity"] != "fail")
        for found in findings:
            found["rerun"] = _rerun(study, job, found)
        status = findings[0]["severity"] if findings else "pass"
        message = "; ".join(map(_one_line, findings)) or outcome.passed
    elif isinstance(outcome, Skip | Untested):
        status, message = "skip" if isinstance(outcome, Skip) else "untested", str(outcome)
    else:
        trace = getattr(outcome, "traceback", None) or "".join(traceback.format_exception(outcome))
        status, message = "error", f"blendcheck itself failed: {outcome!r}\n{trace}"
    result = Result(
        tool=job.tool,
        check=job.check,
        case=job.label,
        status=status,
        message=message,
        findings=findings,
        seconds=seconds,
    )
    if isinstance(outcome, Verdict) and outcome.points:
        result["points"] = outcome.points
    if isinstance(outcome, Verdict) and outcome.codes:
        result["codes"] = outcome.codes
    return result


def _one_line(found: Finding) -> str:
    at = f" at {found['at']['file']}:{found['at']['line']}" if "at" in found else ""
    changes = ", ".join(map(describe, found.get("changes", [])[:3]))
    return f"{found['title']}{at}{': ' if changes else ''}{changes}"


def _rerun(study: Study, job: Job, found: Finding) -> str:
    path, options = study.config.path, study.options
    words = ["blendcheck", "check"]
    if path != study.folder / configs.FILE_NAME:
        relative = str(path.relative_to(study.folder) if path.is_relative_to(study.folder) else path)
        words += ["--reference"] if path == configs.REFERENCE_ROOT / configs.FILE_NAME else ["--config", relative]
    for name in options.tool if job.check == "chains" else [job.tool]:
        words += [f"--tool={name}"] if name.startswith("-") else ["--tool", name]
    words += ["--check", job.check]
    if job.mode or (job.case and len(study.case_names(study.session.tools[job.tool])) > 1):
        words += ["--all-modes"] * bool(job.mode) + [f"--case={job.label}"]
    if options.seed:
        words += [f"--seed={options.seed}"]
    if job.check == "chains" and options.chain_steps:
        words += ["--chain-steps", str(options.chain_steps)]
    if found.get("faults"):
        words += ["--fault", str(found["faults"][0])]
    return shlex.join(words)
