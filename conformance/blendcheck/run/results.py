"""Turns what a check returned or raised into a result."""

import traceback
from pathlib import Path

from blendcheck.checks.verdict import Verdict
from blendcheck.model.change import describe
from blendcheck.model.config import FILE_NAME, REFERENCE_ROOT, Config
from blendcheck.model.errors import Skip, Untested
from blendcheck.model.finding import Finding
from blendcheck.model.options import Options
from blendcheck.model.report import Result
from blendcheck.model.text import command_line
from blendcheck.run.jobs import Job

Outcome = Verdict | Exception


def result_of(job: Job, outcome: Outcome, seconds: float) -> Result:
    result = Result(
        tool=job.tool, check=job.check, case=job.label, status="pass", message="", findings=[], seconds=seconds
    )
    if isinstance(outcome, Verdict):
        findings = result["findings"] = sorted(outcome.findings, key=lambda found: found["severity"] != "fail")
        result["status"] = findings[0]["severity"] if findings else "pass"
        result["message"] = message_of(findings) or outcome.passed
        result.update(outcome.measures)  # type: ignore[typeddict-item]
    elif isinstance(outcome, Skip | Untested):
        result["status"], result["message"] = "skip" if isinstance(outcome, Skip) else "untested", str(outcome)
    else:
        trace = getattr(outcome, "traceback", None) or "".join(traceback.format_exception(outcome))
        result["status"], result["message"] = "error", f"blendcheck itself failed: {outcome!r}\n{trace}"
    return result


def message_of(findings: list[Finding]) -> str:
    return "; ".join(map(_one_line, findings))


def _one_line(found: Finding) -> str:
    at = f" at {found['at']['file']}:{found['at']['line']}" if "at" in found else ""
    changes = ", ".join(map(describe, found.get("changes", [])[:3]))
    return f"{found['title']}{at}{': ' if changes else ''}{changes}"


def rerun_command(job: Job, found: Finding, is_only_case: bool, config: Config, options: Options, folder: Path) -> str:
    """The command that shows a finding again, when it is typed in `folder`."""
    words = ["blendcheck", "check", *_config_flags(config, folder)]
    for name in [job.tool] if job.tool else options.tool:
        words += [f"--tool={name}"] if name.startswith("-") else ["--tool", name]
    words += ["--check", job.check]
    if job.mode:
        words += ["--all-modes"]
    if job.mode or not is_only_case:
        words += [f"--case={job.label}"]
    if options.window:
        words += ["--window"]
    if options.seed:
        words += [f"--seed={options.seed}"]
    if not job.tool and options.chain_steps:
        words += ["--chain-steps", str(options.chain_steps)]
    if found.get("faults"):
        words += ["--fault", str(found["faults"][0])]
    return command_line(words)


def _config_flags(config: Config, folder: Path) -> list[str]:
    path = config.path
    if path == folder / FILE_NAME or (config.is_worked_out and config.root == folder):
        return []
    if path == REFERENCE_ROOT / FILE_NAME:
        return ["--reference"]
    return ["--config", str(path.relative_to(folder) if path.is_relative_to(folder) else path)]
