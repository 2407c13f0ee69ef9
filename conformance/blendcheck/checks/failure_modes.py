"""A call that is refused leaves nothing behind, and its code is one that the tool documents."""

import re
from collections.abc import Iterator

from blendcheck.cases.study import Study, Trial
from blendcheck.checks.rules import debris
from blendcheck.checks.verdict import Verdict, finding
from blendcheck.client.tool import Tool
from blendcheck.model.case import Case
from blendcheck.model.errors import Skip
from blendcheck.model.report import Finding
from blendcheck.model.text import count
from blendcheck.model.vocabulary import words
from blendcheck.session.observation import Observation

# What a code's name promises: the sort of bad call that gets it.
PROMISES = {"clash": re.compile(r"EXISTS|TAKEN|CLASH"), "unknown": re.compile(r"NOT_FOUND|^UNKNOWN|^NO_SUCH")}
TABLE_FIX = "list each code in a `Failure modes:` table, as `CODE — cause; resulting state`"


def check(study: Study, tool: Tool, case: Case) -> Verdict:
    good = study.observe(tool, case)
    trials = study.bad_calls(tool, case)
    table = good.documented_failures
    reached = {trial.seen.reply.code for trial in trials if trial.seen}

    merged: dict[object, Finding] = {}
    for trial in trials:
        for found in _judge(trial, good, reached):
            found |= {"origin": "bad-input", "title": f"given {trial.bad.what}, {found['title']}"}
            if trial.seen and trial.seen.reply.code:
                found["code"] = trial.seen.reply.code
            merged.setdefault(debris.signature(found), found)
    findings = list(merged.values())
    if not table and (case.equals or tool.is_batch):
        findings.append(finding(good, "a composite has no failure-modes table", fix=TABLE_FIX))

    refused = sum(1 for trial in trials if trial.seen and not trial.seen.reply.ok)
    if not (refused or findings):
        raise Skip("it refused none of the bad calls" if trials else "it has no input that could be bad")
    unreached = ", ".join(code for code in table if code not in reached)
    passed = f"{count(refused, 'bad call')} refused cleanly" + (f"; no call reached {unreached}" if unreached else "")
    return Verdict(findings, passed, codes={code: code in reached for code in table})


def _judge(trial: Trial, good: Observation, reached: set[str | None]) -> Iterator[Finding]:
    bad, seen, left = trial
    if left:
        yield left.copy()
    if not seen:
        return
    table, code = good.documented_failures, seen.reply.code
    outcome = "it succeeds" if seen.reply.ok else f"it answers {code or seen.reply.summary()}"
    if code and code not in table and not re.search(rf"\b{re.escape(code)}\b", seen.tool.description):
        if table:
            yield finding(
                seen, f"the code {code} is not documented", f"{outcome}, which its table lacks", fix=TABLE_FIX
            )
        else:
            yield finding(
                seen,
                "the tool documents none of its error codes",
                f"{outcome}, but it has no table",
                fix=TABLE_FIX,
                severity="warn",
            )
    expected = bad.case.fails if bad.sort == "given" else _promised(trial, table, reached)
    if expected and (seen.reply.ok or expected not in (True, code)):
        wanted = "a refusal" if expected is True else expected
        fix = "make the tool and its table agree"
        yield finding(
            seen, f"{wanted} does not come as written", f"{outcome}, not {wanted}", changes=seen.data_changes, fix=fix
        )


def _promised(trial: Trial, table: dict[str, str], reached: set[str | None]) -> str | None:
    """The documented code that is plainly meant for this bad call, if no call at all has reached it."""
    promise = PROMISES.get(trial.bad.sort)
    for code in table:
        if (
            promise
            and promise.search(code)
            and code not in reached
            and words(promise.sub("", code)) == words(trial.bad.about) != [""]
        ):
            return code
    return None
