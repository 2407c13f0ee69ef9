"""The ways to reach a server. Each sends JSON-RPC messages, and puts what comes back in an inbox."""

from queue import SimpleQueue
from typing import Any, NamedTuple, Protocol

MAX_MESSAGE_BYTES = 16 * 2**20


class Junk(NamedTuple):
    """A line of stdout that is not JSON-RPC."""

    line: str


class Ended(NamedTuple):
    """Nothing more will come. `reason` completes a sentence that starts with "the server"."""

    reason: str


OVERSIZED = Ended(f"sent a message of more than {MAX_MESSAGE_BYTES // 2**20} MiB")
Inbox = SimpleQueue[dict[str, Any] | Junk | Ended]


class Transport(Protocol):
    def send(self, message: dict[str, Any]) -> None: ...

    def close(self) -> None: ...
