"""Sums up what a tool was seen to do, for the report."""

from blendcheck.cases.bad_calls import BadCall
from blendcheck.cases.trials import Trial
from blendcheck.checks.rules.debris import without_highlights
from blendcheck.model.change import shape
from blendcheck.model.report import Refusal, Tool
from blendcheck.run.worker import Worker

MAX_CHANGES = 3
MAX_EFFECTS = 40


def profile(worker: Worker, name: str) -> Tool:
    tool, log = worker.session.tool(name), worker.cases.log
    calls, trials = log.successes(tool), worker.trials.made_for(tool)
    accepted = [*calls, *(trial.seen for trial in trials if trial.seen and trial.seen.reply.ok)]
    effects = {f"{change['op']} {shape(change)}" for seen in accepted for change in seen.changes}
    about: Tool = {
        "name": name,
        "exercised": bool(calls),
        "definition": tool.definition,
        "returns": sorted({ref.key for seen in calls for ref in seen.refs}),
        "takes": sorted({use.key for seen in calls for use in seen.lookups}),
        "changes": [change for seen in calls for change in seen.data_changes][:MAX_CHANGES],
        "cases": [case.model_dump(exclude_defaults=True) for case in worker.cases.known(tool)],
        "effects": sorted(effects, key=lambda effect: (len(effect), effect))[:MAX_EFFECTS],
        "refusals": [refusal for trial in trials if (refusal := _refusal(trial))],
    }
    if calls and calls[0].own_function:
        about["handler"] = calls[0].own_function
    if name in log.repeat_changes:
        about["repeatChanges"] = log.repeat_changes[name]
    if reason := worker.cases.why_skipped(tool):
        about["skipped"] = reason
    return about


def merge(earlier: Tool, later: Tool) -> Tool:
    """Two profiles of one tool. Each was made after a different job, or by a different worker."""
    if earlier["exercised"] and not later["exercised"]:
        return earlier
    merged = earlier | later
    merged["effects"] = sorted({*earlier["effects"], *later["effects"]})
    merged["refusals"] = earlier["refusals"] + [new for new in later["refusals"] if new not in earlier["refusals"]]
    return merged


def _refusal(trial: Trial) -> Refusal | None:
    if not trial.seen or trial.seen.reply.ok:
        return None
    return {
        "given": trial.call.what,
        "sort": trial.call.sort if isinstance(trial.call, BadCall) else "variant",
        "code": trial.seen.reply.code,
        "message": trial.seen.reply.summary(),
        "left": (without_highlights(trial.seen.changes) or trial.redone)[:MAX_CHANGES],
        "stepsAdded": len(trial.seen.steps_added),
    }
