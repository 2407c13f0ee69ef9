"""Scores by the rubric's own method: a language model behind an OpenAI-compatible endpoint."""

import hashlib
import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar, cast

import httpx
import tdqs
from pydantic import BaseModel, ValidationError

from blendcheck.model.errors import CannotRun
from blendcheck.model.text import printable
from blendcheck.scoring.estimate import estimate
from blendcheck.scoring.report import ScoreReport, ToolScore, roll_up

CONCURRENCY = 8
Answer = TypeVar("Answer", bound=BaseModel)


@dataclass(frozen=True)
class Endpoint:
    base_url: str
    model: str
    api_key: str
    overrides: dict[str, object]

    @classmethod
    def from_environment(cls) -> "Endpoint":
        """The variables are those of the `tdqs` command."""
        if unset := [name for name in ("TDQS_BASE_URL", "TDQS_MODEL") if not os.environ.get(name)]:
            raise CannotRun(f"--judge needs {' and '.join(unset)}, and TDQS_API_KEY if the endpoint takes a key")
        try:
            overrides = dict(json.loads(os.environ.get("TDQS_REQUEST_OVERRIDES") or "{}"))
        except (ValueError, TypeError) as error:
            raise CannotRun("TDQS_REQUEST_OVERRIDES is not a JSON object") from error
        key = os.environ.get("TDQS_API_KEY", "").strip() or "no-key-is-set"
        return cls(os.environ["TDQS_BASE_URL"], os.environ["TDQS_MODEL"], key, overrides)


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


def judge(server: str, tools: Sequence[tdqs.ToolDefinition], endpoint: Endpoint, cache: Path) -> ScoreReport:
    try:
        with httpx.Client() as http:
            client = tdqs.create_llm_client(
                api_key=endpoint.api_key,
                base_url=endpoint.base_url,
                model=endpoint.model,
                request_overrides=endpoint.overrides,
                http_client=http,
            )
            folder = cache / _digest([endpoint.base_url, endpoint.model, endpoint.overrides, tdqs.SPEC_VERSION])
            folder.mkdir(parents=True, exist_ok=True)
            (folder / ".gitignore").write_text("*\n", encoding="utf-8")
            verdicts, coherence = _ask(client, folder, server, tools)
    except tdqs.TdqsLlmError as error:
        reply = (error.body_excerpt or "").replace(endpoint.api_key, "...")
        raise CannotRun(printable(f"the judge failed: {error} {reply}".strip())) from error
    except httpx.InvalidURL as error:
        raise CannotRun(f"TDQS_BASE_URL is not a URL: {error}") from error
    except OSError as error:
        raise CannotRun(f"cannot use the cache {cache}: {error.strerror}") from error

    report = estimate(server, tools)
    report["method"], report["model"] = "judge", endpoint.model
    shadowed = {risk.tool for risk in coherence.shadowing_risks}
    for tool, verdict in zip(report["tools"], verdicts, strict=True):
        _overrule(tool, verdict, tool["name"] in shadowed)
    whole = tdqs.rollup_server_score(coherence=coherence, tool_count=len(tools), tool_scores=verdicts)
    report["server"] = roll_up(server, report["tools"])
    report["server"]["coherence"] = {
        "score": whole.coherence_score,
        "summary": whole.coherence_summary,
        "overall": whole.overall_score,
    }
    return report


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def _ask(
    client: tdqs.LlmClient, folder: Path, server: str, tools: Sequence[tdqs.ToolDefinition]
) -> tuple[list[tdqs.ToolScore], tdqs.ServerCoherence]:
    def score(tool: tdqs.ToolDefinition) -> tdqs.ToolScore:
        llm = _Remembered(client, folder / f"{tdqs.compute_input_hash(tool)}.json")
        others = [other.name for other in tools if other is not tool]
        return tdqs.score_tool_definition(llm=llm, sibling_tool_names=others, tool=tool)

    with ThreadPoolExecutor(CONCURRENCY) as pool:
        verdicts = list(pool.map(score, tools))
    key = _digest([server, [verdict.context_signals.input_hash for verdict in verdicts]])
    coherence = tdqs.score_server_coherence(
        llm=_Remembered(client, folder / f"server-{key}.json"),
        server_name=server,
        tools=[
            tdqs.CoherencePromptTool(
                context_signals=verdict.context_signals, description=tool.description, name=tool.name
            )
            for tool, verdict in zip(tools, verdicts, strict=True)
        ],
    )
    return verdicts, coherence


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
