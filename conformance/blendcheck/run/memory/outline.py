"""Splits Python files into their functions and the rest, so that an edit to one function concerns no other."""

import ast
import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple


class Function(NamedTuple):
    first: int  # line
    last: int
    digest: str
    is_cached: bool  # A decorator keeps its results, so it may serve calls in which it does not run.


class Outline(NamedTuple):
    functions: dict[str, Function]  # by name, such as `Bridge.start`; a nested function is part of its outer one
    rest: str  # the digest of all else: imports, constants, decorators, and which functions there are

    def function_at(self, line: int) -> str | None:
        return next((name for name, found in self.functions.items() if found.first <= line <= found.last), None)


def digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode(errors="replace")).hexdigest()[:20]


def outline(path: Path) -> Outline:
    """A file that is gone, or that does not parse, has no functions."""
    try:
        source = path.read_bytes()
        tree = ast.parse(source)
    except (OSError, SyntaxError, ValueError):
        return Outline({}, "")
    lines = source.splitlines()
    rest, functions = lines.copy(), {}
    for name, node in _functions(tree.body, ""):
        first, last = node.lineno, node.end_lineno or node.lineno
        is_cached = any("cache" in ast.unparse(decorator) for decorator in node.decorator_list)
        functions[name] = Function(first, last, digest(lines[first - 1 : last]), is_cached)
        body = node.body[0].lineno  # Default values and the like, in the lines before it, run on import.
        rest[body - 1 : last] = [b""] * (last - body + 1)
    return Outline(functions, digest([line for line in rest if line.strip()]))


def _functions(body: list[ast.stmt], prefix: str) -> Iterator[tuple[str, ast.FunctionDef | ast.AsyncFunctionDef]]:
    for node in body:
        if isinstance(node, ast.ClassDef):
            yield from _functions(node.body, f"{prefix}{node.name}.")
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            has_a_namesake = sum(getattr(other, "name", None) == node.name for other in body) > 1
            if node.body[0].lineno > node.lineno and not has_a_namesake:  # Any other stays in the rest.
                yield prefix + node.name, node
