"""Reads a tool's result: did it succeed, with which code, and which names did it return?"""

import json
import re
from dataclasses import dataclass
from typing import Any

from blendcheck.model.case import Dialect
from blendcheck.model.jsontree import follow
from blendcheck.model.text import clip
from blendcheck.model.trace import FAULT_MESSAGE

_ERROR_TEXT = re.compile(r"(?i)\s*(error|failed|failure|exception|traceback)\b")


@dataclass(frozen=True)
class Reply:
    result: dict[str, Any]  # as it was on the wire
    text: str
    body: Any  # the structured content, else the text block with an envelope, else the first that is JSON
    ok: bool
    code: str | None
    refs: dict[str, Any]  # the envelope's refs, or else the table in which the server puts names
    enveloped: bool

    @property
    def is_error(self) -> bool:
        return bool(self.result.get("isError"))

    @property
    def everything(self) -> str:
        return self.text if self.body is None else json.dumps(self.body, ensure_ascii=False)

    @property
    def message(self) -> str:
        said = (follow(self.body, key) for key in ("error", "message"))
        return " ".join(part for part in said if part and isinstance(part, str)) or self.everything

    def summary(self) -> str:
        return clip(" ".join(f"{self.code or ''} {self.message}".split()), 300)


def text_blocks(result: dict[str, Any]) -> list[str]:
    return [str(block.get("text")) for block in result.get("content", ()) if follow(block, "type") == "text"]


def parse_json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def read(result: dict[str, Any], dialect: Dialect | None) -> Reply:
    blocks = text_blocks(result)
    text = "\n".join(blocks) or str(follow(result, "protocolError.message") or "")
    body = _body(result.get("structuredContent"), blocks)
    enveloped = dialect is None and isinstance(follow(body, "ok"), bool)
    if enveloped:
        ok, code, refs = body["ok"], body.get("errorCode"), body.get("refs")
    else:
        dialect = dialect or Dialect()
        ok = not (result.get("isError") or _says_failure(body, text, dialect))
        code, refs = dialect.code and follow(body, dialect.code), follow(body, dialect.names)
    code = str(code) if code and not ok else None
    return Reply(result, text, body, ok, code, refs if isinstance(refs, dict) else {}, enveloped)


def _body(structured: Any, blocks: list[str]) -> Any:
    if isinstance(structured, dict) and list(structured) == ["result"]:  # how SDKs wrap a plain return value
        structured = structured["result"]
    if isinstance(structured, dict | list):
        return structured
    bodies = [body for body in map(parse_json, blocks) if isinstance(body, dict | list)]
    return min(bodies, key=lambda body: follow(body, "ok") is None, default=None)


def _says_failure(body: Any, text: str, dialect: Dialect) -> bool:
    if dialect.success or dialect.error or dialect.error_text:
        return bool(
            (dialect.success and follow(body, dialect.success) is False)
            or (dialect.error and follow(body, dialect.error))
            or (dialect.error_text and dialect.error_text.search(text))
        )
    for flag in (follow(body, "ok"), follow(body, "success")):
        if isinstance(flag, bool):
            return not flag
    return bool(
        follow(body, "error")
        or follow(body, "status") in ("error", "failed")
        or (body is None and (_ERROR_TEXT.match(text) or FAULT_MESSAGE in text))
    )
