"""Reads the server's source for what its schemas leave out: a tool's inputs, and the choices for one."""

import ast
import functools
import re
from collections.abc import Iterator
from typing import Any

from blendcheck.model.requests import answers
from blendcheck.model.requests import signatures as requests
from blendcheck.model.trace import Source
from blendcheck.model.vocabulary import schema_of_type
from blendcheck.probe import rewrite
from blendcheck.probe.instrument import Module

MAX_CHOICES = 200


@answers(requests.Describe)
def describe(tool: str) -> dict[str, Any] | None:
    """The `inputSchema` and `description` that the function of this name amounts to. A prefix may come before it."""
    pattern = re.compile(rf"def (?:\w*_)?{re.escape(tool)}\(")
    modules = [module for module in rewrite.modules.values() if any(map(pattern.search, module.lines))]
    named = [node for module in modules for node in _functions(module) if pattern.match(f"def {node.name}(")]
    if not named:
        return None
    function = min(named, key=lambda node: len(node.name))
    return {
        "inputSchema": _keys_read(function) or _signature(function),
        "description": ast.get_docstring(function) or "",
    }


def _signature(function: ast.FunctionDef) -> dict[str, Any]:
    inputs = [argument for argument in function.args.args if argument.arg != "self"]
    return {
        "type": "object",
        "properties": {
            item.arg: schema_of_type(ast.unparse(item.annotation) if item.annotation else "")
            for item in (*inputs, *function.args.kwonlyargs)
        },
        "required": [item.arg for item in inputs[: len(inputs) - len(function.args.defaults)]],
    }


def _keys_read(function: ast.FunctionDef) -> dict[str, Any] | None:
    """The schema of a function that takes all its inputs in one dict."""
    names = [argument.arg for argument in function.args.args if argument.arg not in ("self", "context")]
    keys: dict[str, bool] = {}  # whether each is required
    for table, key, node in _indexings(function):
        if [ast.unparse(table)] == names and isinstance(key, ast.Constant) and isinstance(key.value, str):
            keys[key.value] = keys.get(key.value, True) and isinstance(node, ast.Subscript)
    schema = {"type": "object", "properties": {key: {} for key in keys}, "required": list(filter(keys.get, keys))}
    return schema if keys else None


@answers(requests.Choices)
def choices(functions: list[Source], keys: list[str]) -> dict[str, list[str]]:
    """For each key, the texts that these functions compare its value with, or look it up among."""
    found: dict[str, list[str]] = {key: [] for key in keys}
    for module in list(rewrite.modules.values()):
        lines = {at["line"] for at in functions if at["file"] == module.file}
        for function in _functions(module) if lines else ():
            if lines & {function.lineno, *(item.lineno for item in function.decorator_list)}:
                for key in keys:
                    found[key] += (text for node in _compared_with(key, function) for text in _texts(node, module))
    return {key: list(dict.fromkeys(filter(None, texts)))[:MAX_CHOICES] for key, texts in found.items()}


def _compared_with(key: str, function: ast.FunctionDef) -> Iterator[ast.AST]:
    names = {key}

    def holds_value(node: ast.AST) -> bool:
        """`key`, `params["key"]` or `params.get("key")`, perhaps converted, as in `str(key or "").upper()`."""
        match node:
            case ast.Name(id=name) | ast.Attribute(attr=name):
                return name in names
            case ast.Subscript(slice=ast.Constant(value=name)):
                return name == key
            case ast.Call(func=ast.Attribute(attr="get"), args=[first, *_]):
                return isinstance(first, ast.Constant) and first.value == key
            case (
                ast.Call(func=ast.Attribute(value=inner), args=[])
                | ast.Call(args=[inner])
                | ast.BoolOp(values=[inner, *_])
            ):
                return holds_value(inner)
        return False

    for node in ast.walk(function):
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name) and holds_value(node.value):
            names.add(node.targets[0].id)
    for node in ast.walk(function):
        if isinstance(node, ast.Compare) and holds_value(node.left):
            yield from node.comparators
        elif isinstance(node, ast.Match) and holds_value(node.subject):
            yield from (
                part for case in node.cases for part in ast.walk(case.pattern) if isinstance(part, ast.Constant)
            )
    yield from (table for table, index, _ in _indexings(function) if holds_value(index))


def _texts(node: ast.AST, module: Module, follow: bool = True) -> list[str]:
    """The texts of a constant, a collection or a dict's keys, perhaps by way of its name."""
    match node:
        case ast.Constant(value=str(text)):
            return [text]
        case ast.Tuple(elts=items) | ast.List(elts=items) | ast.Set(elts=items) | ast.Call(func=ast.Name(), args=items):
            return [text for item in items for text in _texts(item, module, False)]
        case ast.Dict(keys=keys):
            return [text for key in keys if key for text in _texts(key, module, False)]
        case ast.Name(id=name) | ast.Attribute(attr=name) if follow and name in _constants(module):
            return _texts(_constants(module)[name], module, False)
    return []


def _indexings(function: ast.FunctionDef) -> Iterator[tuple[ast.AST, ast.AST, ast.AST]]:
    """Each `table[key]` and `table.get(key)`, as the table, the key and the whole."""
    for node in ast.walk(function):
        match node:
            case (
                ast.Subscript(value=table, slice=key)
                | ast.Call(func=ast.Attribute(value=table, attr="get"), args=[key, *_])
            ):
                yield table, key, node


@functools.cache
def _nodes(module: Module) -> list[ast.AST]:
    tree = ast.parse("\n".join(module.lines))
    return [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.Assign | ast.AnnAssign)]


def _functions(module: Module) -> list[ast.FunctionDef]:
    return [node for node in _nodes(module) if isinstance(node, ast.FunctionDef)]


@functools.cache
def _constants(module: Module) -> dict[str, ast.AST]:
    """What each name is first assigned, anywhere in the module."""
    found: dict[str, ast.AST] = {}
    for node in _nodes(module):
        match node:
            case (
                ast.Assign(targets=[ast.Name(id=name)], value=value)
                | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value)
            ):
                found.setdefault(name, value)
    return found
