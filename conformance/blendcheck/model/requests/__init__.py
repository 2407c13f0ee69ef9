"""What the harness can ask the probe. Each module here is answered by the module of the same name in `probe/`.

A request is a dataclass of JSON values, and its type parameter is the type of its answer.
"""

from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeVar

Answer = TypeVar("Answer")
Fields = ParamSpec("Fields")


class Request(Generic[Answer]):
    pass


handlers: dict[str, Callable[..., Any]] = {}


def name_of(kind: Any) -> str:
    """How a kind of request is named on the wire, such as `scene.Load`."""
    return f"{kind.__module__.rpartition('.')[2]}.{kind.__name__}"


def answers(
    kind: Callable[Fields, Request[Answer]],
) -> Callable[[Callable[Fields, Answer]], Callable[Fields, Answer]]:
    """Mark the probe function that answers a request. The type checker holds it to the request's fields and answer."""

    def register(function: Callable[Fields, Answer]) -> Callable[Fields, Answer]:
        handlers[name_of(kind)] = function
        return function

    return register
