"""Scores by the rubric's own method: a language model behind an OpenAI-compatible endpoint."""

import hashlib
import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import tdqs
from pydantic import ValidationError

from blendcheck.model.errors import CannotRun
from blendcheck.scoring.endpoint import Answer, Endpoint, JudgeError, Model
from blendcheck.scoring.report import ScoreReport, ToolScore, roll_up

CONCURRENCY = 8


@dataclass(frozen=True)
class _Remembered:
    """A model client for one question, which is asked only if its answer is not on disk."""

    client: tdqs.LlmClient
    file: Path

    @property
    def model(self) -> str:
        return self.client.model

    def complete_json(self, *, system: str, user: str, response_type: type[Answer]) -> Answer:
        with suppress(FileNotFoundError, ValidationError):
            return response_type.model_validate_json(self.file.read_bytes())
        answer = self.client.complete_json(system=system, user=user, response_type=response_type)
        self.file.write_text(answer.model_dump_json(), encoding="utf-8")
        return answer


def judge(report: ScoreReport, tools: Sequence[tdqs.ToolDefinition], endpoint: Endpoint, cache: Path) -> None:
    """Replace the estimates in `report` with the judge's scores. `tools` are all that the server lists."""
    by_name = {tool.name: tool for tool in tools}
    server = report["server"]["name"]
    coherence, coherence_error = None, None
    try:
        with endpoint.connect() as http:
            model = Model(endpoint, http)
            folder = cache / _digest([endpoint.base_url, endpoint.model, endpoint.overrides, tdqs.SPEC_VERSION])
            folder.mkdir(parents=True, exist_ok=True)
            (folder / ".gitignore").write_text("*\n", encoding="utf-8")
            verdicts = _score_tools(model, folder, [by_name[tool["name"]] for tool in report["tools"]], list(by_name))
            # Coherence is a score of the whole set, so a run on some of the tools has none.
            if len(verdicts) == len(tools):
                try:
                    coherence = _score_coherence(model, folder, server, tools, verdicts)
                except JudgeError as error:
                    coherence_error = str(error)
    except OSError as error:
        raise CannotRun(f"cannot use the cache {cache}: {error.strerror}") from error

    report["method"], report["model"] = "judge", endpoint.model
    shadowed = {risk.tool for risk in coherence.shadowing_risks} if coherence else set()
    for tool, verdict in zip(report["tools"], verdicts, strict=True):
        _overrule(tool, verdict, tool["name"] in shadowed)
    report["server"] = roll_up(server, report["tools"])
    if coherence_error:
        report["server"]["coherenceError"] = coherence_error
    if coherence:
        whole = tdqs.rollup_server_score(coherence=coherence, tool_count=len(tools), tool_scores=verdicts)
        report["server"]["coherence"] = {
            "score": whole.coherence_score,
            "summary": whole.coherence_summary,
            "overall": whole.overall_score,
        }


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def _score_tools(
    model: Model, folder: Path, tools: Sequence[tdqs.ToolDefinition], all_names: Sequence[str]
) -> list[tdqs.ToolScore]:
    def score(tool: tdqs.ToolDefinition) -> tdqs.ToolScore:
        llm = _Remembered(model, folder / f"{tdqs.compute_input_hash(tool)}.json")
        others = [name for name in all_names if name != tool.name]
        return tdqs.score_tool_definition(llm=llm, sibling_tool_names=others, tool=tool)

    with ThreadPoolExecutor(CONCURRENCY) as pool:
        return list(pool.map(score, tools))


def _score_coherence(
    model: Model, folder: Path, server: str, tools: Sequence[tdqs.ToolDefinition], verdicts: Sequence[tdqs.ToolScore]
) -> tdqs.ServerCoherence:
    key = _digest([server, [verdict.context_signals.input_hash for verdict in verdicts]])
    return tdqs.score_server_coherence(
        llm=_Remembered(model, folder / f"server-{key}.json"),
        server_name=server,
        tools=[
            tdqs.CoherencePromptTool(
                context_signals=verdict.context_signals, description=tool.description, name=tool.name
            )
            for tool, verdict in zip(tools, verdicts, strict=True)
        ],
    )


def _overrule(tool: ToolScore, verdict: tdqs.ToolScore, is_shadowed: bool) -> None:
    """Put the judge's scores and reasons in place of the estimate's. The judge offers no edits, so those stay."""
    tool["tdqs"], tool["tier"], tool["judged"] = verdict.tdqs, verdict.tier, True
    tool["flags"] = [*verdict.flags, *(["Shadowing Risk"] if is_shadowed else [])]
    for dimension, reasons in tool["reasons"].items():
        why = cast(dict[str, tdqs.Justification], verdict.justifications)[dimension]
        tool["scores"][dimension] = why.score
        reasons["evidence"], reasons["missing"] = [why.justification], []
        if why.score == 5:
            reasons["edit"] = None
    if tool["edit"] not in [reasons["edit"] for reasons in tool["reasons"].values()]:
        tool["edit"] = None
