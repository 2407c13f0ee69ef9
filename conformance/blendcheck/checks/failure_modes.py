"""A call that is refused leaves nothing behind, and its code is one that the tool documents."""

import re
from collections.abc import Iterator

from blendcheck.cases.bad_calls import ABSENT, BadCall
from blendcheck.cases.trials import Trial
from blendcheck.checks.rule import Rule, crash
from blendcheck.checks.rules import artist, debris
from blendcheck.checks.subject import Subject
from blendcheck.checks.verdict import Verdict, failures
from blendcheck.model.errors import Skip
from blendcheck.model.finding import Finding
from blendcheck.model.text import count
from blendcheck.model.vocabulary import words
from blendcheck.session.observation import Observation

MAX_PATHS = 3
_TABLE_FIX = "list each code in a `Failure modes:` table, as `CODE — cause; resulting state`"
UNDOCUMENTED = Rule("codes.undocumented", "an error code is not documented", _TABLE_FIX, "reply")
NO_TABLE = Rule("codes.no-table", "the tool documents none of its error codes", _TABLE_FIX, "reply", "warn")
NO_COMPOSITE_TABLE = Rule("codes.no-composite-table", "a composite has no failure-modes table", _TABLE_FIX, "reply")
NOT_AS_WRITTEN = Rule("codes.not-as-written", "a refusal does not come as written", "make the tool and its table agree")

# For a sort of bad call, the part of a code's name that promises to refuse it.
PROMISES = {"clash": re.compile(r"EXISTS|TAKEN|CLASH"), "unknown": re.compile(r"NOT_FOUND|^UNKNOWN|^NO_SUCH")}


def check(subject: Subject) -> Verdict:
    trials = subject.derived_calls()
    # A tool that needs the closed network has no good call, only one that fails.
    good = trials[0].seen if subject.case.fails else subject.observe()
    table = good.documented_failures if good else {}
    reached = {trial.seen.reply.code for trial in trials if trial.seen}

    merged: dict[object, Finding] = {}
    for trial in trials:
        for found in _judge(trial, table, reached):
            found |= {"origin": "bad-input", "title": f"given {trial.call.what}, {found['title']}"}
            merged.setdefault(debris.signature(found), found)
    findings = list(merged.values())
    if not failures(findings):
        findings += _against_an_artist(subject, trials)
    if not table and (subject.case.equals or subject.tool.is_batch):
        findings.append(NO_COMPOSITE_TABLE.broken_by(good))

    refused = sum(1 for trial in trials if trial.seen and not trial.seen.reply.ok)
    if not (refused or findings):
        raise Skip("it refused none of the bad calls" if trials else "it has no input that could be bad")
    unreached = ", ".join(code for code in table if code not in reached)
    passed = f"{count(refused, 'bad call')} refused cleanly" + (f"; no call reached {unreached}" if unreached else "")
    return Verdict(findings, passed, {"codes": {code: code in reached for code in table}} if table else {})


def _against_an_artist(subject: Subject, trials: list[Trial]) -> list[Finding]:
    """Only a refusal that comes after some Blender operations can harm the history. Each such path is tried once."""
    paths: dict[frozenset[str], Trial] = {}
    for trial in trials:
        if trial.seen and not trial.seen.reply.ok and trial.seen.trace["points"]:
            paths.setdefault(frozenset(point["key"] for point in trial.seen.trace["points"]), trial)
    for trial in list(paths.values())[:MAX_PATHS]:
        if found := artist.examine(subject.session, subject.tool, trial.call.case):
            return [found | {"origin": "bad-input", "title": f"given {trial.call.what}, {found['title']}"}]
    return []


def _judge(trial: Trial, table: dict[str, str], reached: set[str | None]) -> Iterator[Finding]:
    if trial.lost:
        yield crash(trial.lost)
    if not (seen := trial.seen):
        return
    if not seen.reply.ok and (left := debris.judge(seen, trial.redone)):
        yield left
    code = seen.reply.code
    if code and code not in table and not re.search(rf"\b{re.escape(code)}\b", seen.tool.description):
        if table:
            cause = f"the code {code} is not documented"
            yield UNDOCUMENTED.broken_by(seen, f"it answers {code}, which its table lacks", cause=cause, key=code)
        else:
            yield NO_TABLE.broken_by(seen, f"it answers {code}, but it has no table")
    made_the_unknown_thing = any(entity["name"] == ABSENT for entity in seen.made)
    if isinstance(trial.call, BadCall) and not (seen.reply.ok and made_the_unknown_thing):
        expected = trial.call.case.fails if trial.call.sort == "given" else _promised(trial.call, table, reached)
        if expected and (seen.reply.ok or expected not in (True, code)):
            yield _not_as_written(seen, "" if expected is True else expected)


def _not_as_written(seen: Observation, code: str) -> Finding:
    outcome = "it succeeds" if seen.reply.ok else f"it answers {seen.reply.code or seen.reply.summary()}"
    wanted = code or "a refusal"
    cause = f"{wanted} does not come as written"
    return NOT_AS_WRITTEN.broken_by(seen, f"{outcome}, not {wanted}", cause=cause, changes=seen.data_changes, key=code)


def _promised(bad: BadCall, table: dict[str, str], reached: set[str | None]) -> str | None:
    """The documented code that is plainly meant for this bad call, if no call at all has reached it."""
    promise = PROMISES.get(bad.sort)
    if not (promise and bad.about):
        return None
    for code in table:
        if promise.search(code) and code not in reached and words(promise.sub("", code)) == words(bad.about):
            return code
    return None
