"""Asks a language model behind an OpenAI-compatible endpoint."""

import json
import os
import time
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from ipaddress import ip_address
from typing import Any, TypeVar

import httpx2
from pydantic import BaseModel, ValidationError

from blendcheck.model.errors import CannotRun
from blendcheck.model.text import clip, printable

Answer = TypeVar("Answer", bound=BaseModel)

ATTEMPTS = 5
TIMEOUT = 120  # seconds for one answer
LONGEST_WAIT = 120  # seconds of Retry-After
# The rubric asks for these settings, but some models refuse them. Each is listed with the words that a refusal may use.
_PREFERRED: dict[str, Any] = {"temperature": 0, "response_format": {"type": "json_object"}}
_MENTIONS = {"temperature": ("temperature",), "response_format": ("response_format", "json_object", "json mode")}


class JudgeError(CannotRun):
    """The endpoint gave no usable answer."""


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
        key = os.environ.get("TDQS_API_KEY", "").strip()
        if not (key.isascii() and key.isprintable()):
            raise CannotRun("TDQS_API_KEY has a character that cannot go in an HTTP header")
        return cls(os.environ["TDQS_BASE_URL"], os.environ["TDQS_MODEL"], key, overrides)

    def connect(self) -> httpx2.Client:
        try:
            url = httpx2.URL(self.base_url)
        except httpx2.InvalidURL as error:
            raise CannotRun(f"TDQS_BASE_URL is not a URL: {error}") from error
        if url.scheme not in ("http", "https") or not url.host:
            raise CannotRun("TDQS_BASE_URL must start with http:// or https:// and a host")
        headers = {"Content-Type": "application/json"}
        if self.api_key:
            headers["Authorization"] = f"Bearer {self.api_key}"
        # A client that is given a transport ignores the proxy variables, and still trusts SSL_CERT_FILE.
        direct = httpx2.HTTPTransport() if _is_loopback(url.host) else None
        return httpx2.Client(base_url=url, headers=headers, timeout=TIMEOUT, transport=direct)


class Model:
    """The model client that `tdqs` calls. Several threads share it, and what it learns about the endpoint."""

    def __init__(self, endpoint: Endpoint, http: httpx2.Client) -> None:
        self.model = endpoint.model
        self._endpoint = endpoint
        self._http = http
        self._refused: set[str] = set()
        self._not_before = 0.0

    def complete_json(self, *, system: str, user: str, response_type: type[Answer]) -> Answer:
        messages = [{"role": "system", "content": system}, {"role": "user", "content": user}]
        for _ in range(3):
            text = self._complete(messages)
            try:
                # Without JSON mode, a model may put a code fence or a remark around the object.
                return response_type.model_validate_json(text[text.find("{") : text.rfind("}") + 1])
            except ValidationError as error:
                problems = "; ".join(f"{'.'.join(map(str, one['loc']))} {one['msg']}" for one in error.errors()[:5])
            messages += [
                {"role": "assistant", "content": text},
                {"role": "user", "content": f"Send only the JSON object of the output format. Correct: {problems}"},
            ]
        raise self._error(f"the model's answer is not in the rubric's format: {problems}")

    def _complete(self, messages: list[dict[str, str]]) -> str:
        for attempt in range(ATTEMPTS):
            while (wait := self._not_before - time.monotonic()) > 0:
                time.sleep(wait)
            settings = {key: value for key, value in _PREFERRED.items() if key not in self._refused}
            body = {"model": self.model, "messages": messages, **settings, **self._endpoint.overrides}
            try:
                response = self._http.post("chat/completions", content=json.dumps(body))
            except httpx2.HTTPError as error:
                failure = f"the endpoint could not be reached: {error}"
                self._hold_off(attempt / 2)
                continue
            if response.is_success:
                return self._text_of(response)
            failure = f"the endpoint answered {response.status_code} {response.text}"
            if response.status_code in (408, 429) or response.is_server_error:
                self._hold_off(_retry_after(response, otherwise=2**attempt))
            elif response.status_code in (400, 422) and settings:
                named = [key for key in settings if any(word in response.text.lower() for word in _MENTIONS[key])]
                self._refused.update(named or settings)
            else:
                break
        raise self._error(failure)

    def _hold_off(self, seconds: float) -> None:
        """Pause every thread, because a rate limit applies to them all."""
        if seconds > LONGEST_WAIT:
            raise self._error(
                f"the endpoint asks to wait {seconds:,.0f} s. Run again then: the answers so far are kept"
            )
        self._not_before = max(self._not_before, time.monotonic() + seconds)

    def _text_of(self, response: httpx2.Response) -> str:
        try:
            return str(response.json()["choices"][0]["message"]["content"])
        except (ValueError, LookupError, TypeError):
            raise self._error(f"the endpoint's reply is not a chat completion: {response.text}") from None

    def _error(self, message: str) -> JudgeError:
        if key := self._endpoint.api_key:
            message = message.replace(key, "...")
        return JudgeError(f"the judge failed: {printable(clip(message, 400))}")


def _retry_after(response: httpx2.Response, otherwise: float) -> float:
    """The header holds a number of seconds or a date."""
    header = response.headers.get("Retry-After", "")
    try:
        return float(header) if header[:1].isdigit() else parsedate_to_datetime(header).timestamp() - time.time()
    except ValueError:
        return otherwise


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
