"""The ways to reach a server. Each sends JSON-RPC messages, and puts what comes back in an inbox."""

from collections.abc import Mapping
from queue import Queue
from typing import Any, NamedTuple, Protocol

from blendcheck.client.reply import parse_json
from blendcheck.model.text import clip

MAX_MESSAGE_BYTES = 16 * 2**20


class Junk(NamedTuple):
    """A line of stdout, or an event, that is not JSON-RPC."""

    line: str


class Ended(NamedTuple):
    """Nothing more will come. `reason` completes a sentence that starts with "the server"."""

    reason: str


class Rejected(NamedTuple):
    """An HTTP request failed, and the body of the answer is no JSON-RPC reply."""

    request: Any  # its id
    status: int
    reason: str  # as for `Ended`


OVERSIZED = Ended(f"sent a message of more than {MAX_MESSAGE_BYTES // 2**20} MiB")
Inbox = Queue[dict[str, Any] | Junk | Ended | Rejected]


def read_message(text: str) -> dict[str, Any] | Junk:
    message = parse_json(text)
    return message if isinstance(message, dict) and message.get("jsonrpc") == "2.0" else Junk(clip(text))


class Transport(Protocol):
    def send(self, message: dict[str, Any], headers: Mapping[str, str]) -> None:
        """Send without waiting. Only HTTP has a place for `headers`."""

    def close(self) -> None: ...
