"""Walks and edits JSON values by path."""

from collections.abc import Iterator
from typing import Any

Path = tuple[str | int, ...]


def walk(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Every value at any depth, containers before their contents."""
    yield path, value
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from walk(item, (*path, key))


def strings(value: Any) -> Iterator[tuple[Path, str]]:
    return ((path, item) for path, item in walk(value) if isinstance(item, str))


def replaced(value: Any, path: Path, new: Any) -> Any:
    """A copy of `value` with `new` at `path`."""
    if not path:
        return new
    copy = value.copy()
    copy[path[0]] = replaced(value[path[0]], path[1:], new) if path[1:] else new
    return copy


def key_of(path: Path) -> str:
    """The innermost key, which a list's items share with the list."""
    return next((part for part in reversed(path) if isinstance(part, str)), "")


def show(path: Path) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path).removeprefix(".")


def follow(value: Any, dotted: str) -> Any:
    """The value under dotted keys, or None."""
    for key in filter(None, dotted.split(".")):
        value = value.get(key) if isinstance(value, dict) else None
    return value
