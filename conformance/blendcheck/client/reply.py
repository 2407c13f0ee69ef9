"""Reads a tool's result: did it succeed, with which code, and which names did it return?"""

import json
import re
from dataclasses import dataclass
from typing import Any

from blendcheck.model.case import Dialect
from blendcheck.model.jsontree import follow
from blendcheck.model.text import clip

_ERROR_TEXT = re.compile(r"(?i)\s*(error|failed|failure|exception|traceback)\b(?!:? *-?[\d.]+(\s|$))")
_SDK_PREFIX = re.compile(r"^Error (executing|calling) tool '?[\w./-]+'?: ")  # how FastMCP passes an exception on
_LEADING_CODE = re.compile(r"(?:\w*Error: )?\[?([A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+|(?!ERROR)[A-Z]{3,}(?=[:\]]))\b")
_WRAPPERS = ("", "data", "result")  # where a front puts what the add-on answered


@dataclass(frozen=True)
class Reply:
    result: dict[str, Any]  # as it was on the wire
    text: str
    body: Any  # the structured content, else the text block with an envelope, else the first that is JSON
    ok: bool
    code: str | None
    refs: dict[str, Any]  # the envelope's refs, or else the table in which the server puts names
    enveloped: bool
    is_doubtful: bool = False  # It counts as a failure only because nothing shows that it is a success.

    @property
    def is_error(self) -> bool:
        return bool(self.result.get("isError"))

    @property
    def everything(self) -> str:
        return self.text if self.body is None else json.dumps(self.body, ensure_ascii=False)

    @property
    def message(self) -> str:
        said = (follow(self.body, f"{wrapper}.{key}") for wrapper in _WRAPPERS for key in ("error", "message"))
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
    if result.get("isError"):
        blocks = [_SDK_PREFIX.sub("", block) for block in blocks]
    body = _body(result.get("structuredContent"), blocks)
    enveloped = dialect is None and isinstance(follow(body, "ok"), bool)
    if enveloped:
        ok, code, refs = body["ok"], body.get("errorCode"), body.get("refs")
    else:
        dialect = dialect or Dialect()
        ok = not (result.get("isError") or _says_failure(body, text, dialect))
        code, refs = dialect.code and follow(body, dialect.code), follow(body, dialect.names)
        if not code and result.get("isError") and (leading := _LEADING_CODE.match(_SDK_PREFIX.sub("", text))):
            code = leading[1]
    code = str(code) if code and not ok else None
    return Reply(result, text, body, ok, code, refs if isinstance(refs, dict) else {}, enveloped)


def _body(structured: Any, blocks: list[str]) -> Any:
    if isinstance(structured, dict) and list(structured) == ["result"]:  # how SDKs wrap a plain return value
        structured = structured["result"]
    if isinstance(structured, dict | list):
        return structured
    bodies = [body for body in map(_leading_json, blocks) if isinstance(body, dict | list)]
    return min(bodies, key=lambda body: follow(body, "ok") is None, default=None)


def _leading_json(text: str) -> Any:
    """Some servers add prose after their JSON."""
    try:
        value, end = json.JSONDecoder().raw_decode(text.lstrip())
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) or not text.lstrip()[end:].strip() else None


def _says_failure(body: Any, text: str, dialect: Dialect) -> bool:
    if dialect.success or dialect.error or dialect.error_text:
        return bool(
            (dialect.success and follow(body, dialect.success) is False)
            or (dialect.error and follow(body, dialect.error))
            or (dialect.error_text and dialect.error_text.search(text))
        )
    if body is None:
        return bool(_ERROR_TEXT.match(text))
    if any(
        follow(body, f"{wrapper}.success") is False or _has_error(follow(body, wrapper)) for wrapper in _WRAPPERS[1:]
    ):
        return True
    for flag in (follow(body, "ok"), follow(body, "success")):
        if isinstance(flag, bool):
            return not flag
    return _has_error(body) or follow(body, "status") in ("error", "failed")


def _has_error(table: Any) -> bool:
    """A number under `error` is a measurement."""
    error = follow(table, "error")
    return isinstance(error, str | dict | bool) and bool(error) and follow(table, "success") is not True
