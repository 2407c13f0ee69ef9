"""What a run observed of one tool, in the terms in which a description speaks."""

import re
from collections.abc import Container
from dataclasses import dataclass
from typing import Any, Literal, TypedDict

from blendcheck.checks import batch
from blendcheck.checks.failure_modes import NOT_AS_WRITTEN
from blendcheck.checks.rules import debris, undo
from blendcheck.client.tool import failure_modes
from blendcheck.model.change import describe
from blendcheck.model.finding import Finding
from blendcheck.model.report import Result, Tool
from blendcheck.run import wording

Verdict = Literal["true", "false", "unchecked"]
Judgement = tuple[Verdict, str]  # A verdict, and the observation behind it.

# The rules whose findings disprove a claim.
NOT_ONE_STEP = {rule.id for rule in (undo.NO_STEP, undo.SEVERAL, undo.UNDONE, undo.NOT_UNDONE)}
LEAVES_DEBRIS = {rule.id for rule in (*debris.RULES, batch.SWALLOWED)}


class Claim(TypedDict):
    tool: str
    claim: str
    verdict: Verdict
    quote: str
    observed: str


def disproved_by(found: Finding) -> Judgement:
    provoked = "after an injected fault, " if found["origin"] == "injected-fault" else ""
    changes = ", ".join(map(describe, found.get("changes", [])[:2]))
    return "false", f"{provoked}{found['title']}{': ' if changes else ''}{changes}"


@dataclass(frozen=True)
class Evidence:
    tool: Tool
    results: list[Result]

    @property
    def description(self) -> str:
        return self.tool["definition"].get("description") or ""

    @property
    def annotations(self) -> dict[str, Any]:
        return self.tool["definition"].get("annotations") or {}

    def failures(self, rules: Container[str] | None = None) -> list[Finding]:
        """Those that a baseline lists count too: a known fault makes no claim true."""
        found = (found for result in self.results for found in result["findings"] if found["severity"] == "fail")
        return [one for one in found if rules is None or one["rule"] in rules]

    def one_undo_step(self) -> Judgement:
        verdict, observed = self._judged("undo-step", NOT_ONE_STEP)
        if verdict == "true" and not any(result.get("steps") for result in self.results):
            return "unchecked", "no call added a step, and none had to"
        return verdict, observed

    def all_or_nothing(self) -> Judgement:
        verdict, observed = self._judged("rollback", LEAVES_DEBRIS)
        if verdict == "true" and not any(result.get("points") for result in self.results):
            return "unchecked", "rollback: no fault was injected"
        return verdict, observed

    def row_of(self, code: str) -> str:
        """What the table of failure modes says of a code, without any paragraph that follows the table."""
        end = re.compile(r"\n\s*\n").search(self.description, self.description.rfind(code))
        return failure_modes(self.description[: end.start()] if end else self.description).get(code, "")

    def not_as_written(self, code: str) -> list[Finding]:
        return [found for found in self.failures({NOT_AS_WRITTEN.id}) if found.get("key") == code]

    def debris_with(self, code: str) -> list[Finding]:
        """The failed calls that got this code and left something, whether a bad input or a fault made them fail."""
        return [found for found in self.failures(LEAVES_DEBRIS) if found.get("code") == code]

    def state_after(self, code: str) -> str:
        findings = self.debris_with(code)
        refusals = [refusal for refusal in self.tool.get("refusals", ()) if refusal["code"] == code]
        left = [change for found in findings for change in found.get("changes", ())]
        left += [change for refusal in refusals for change in refusal["left"]]
        touches_history = any(refusal["stepsAdded"] for refusal in refusals)
        return wording.aftermath(left, touches_history or any("changes" not in found for found in findings))

    def _judged(self, check: str, disproving_rules: set[str]) -> Judgement:
        """True only if the check passed in every case in which it applied."""
        if against := self.failures(disproving_rules):
            return disproved_by(against[0])
        ran = [result for result in self.results if result["check"] == check]
        applied = [result for result in ran if result["status"] != "skip"]
        if applied and all(result["status"] == "pass" for result in applied):
            return "true", applied[0]["message"]
        why = next((result["message"] for result in applied or ran if result["status"] != "pass"), "it was not run")
        return "unchecked", f"{check}: {why.partition(chr(10))[0]}"
