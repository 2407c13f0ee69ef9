"""Rewrites the add-on's modules as they are imported, so that every call and store passes through a hook.

`f(x)` becomes `call_hook(site, f)(x)` and `a.b = v` becomes `store_hook(site, a, "b", False).b = v`;
`a.b` becomes `read_hook(a, "b").b`. The hooks hand back their argument, so frames, `super()` and
evaluation order stay as written.
"""

import ast
import builtins
import importlib.util
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType
from typing import Any, NamedTuple

CALL_HOOK = "__blendcheck_call__"
READ_HOOK = "__blendcheck_read__"
STORE_HOOK = "__blendcheck_store__"
# Blender reads annotations to declare properties, and a `case` pattern cannot hold a call.
_AS_WRITTEN = ("annotation", "returns", "ctx", "pattern")


class Function(NamedTuple):
    name: str
    line: int
    end: int
    docstring: str


class Module(NamedTuple):
    file: str  # relative to the add-on's folder
    lines: list[str]
    cleanup: set[int]  # the lines in `finally` blocks


class Site(NamedTuple):
    module: Module
    line: int
    function: Function | None


modules: dict[str, Module] = {}  # by absolute path
sites: list[Site] = []


def install(root: Path, hooks: dict[str, Callable[..., Any]]) -> None:
    """Rewrite each source file at or under `root`, however it gets imported. No bytecode is read or written."""
    vars(builtins).update(hooks)
    plain = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, fullname: str) -> CodeType | None:
        path = Path(loader.path).resolve()
        if not path.is_relative_to(root):
            return plain(loader, fullname)
        source = importlib.util.decode_source(path.read_bytes())
        name = path.name if path == root else path.relative_to(root).as_posix()
        modules[loader.path] = module = Module(name, source.split("\n"), set())
        tree = ast.parse(source, loader.path)
        _rewrite(tree, module, None)
        return compile(tree, loader.path, "exec", dont_inherit=True)

    SourceFileLoader.get_code = get_code  # type: ignore[assignment]


def _rewrite(node: ast.AST, module: Module, function: Function | None, is_called: bool = False) -> None:
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        function = Function(node.name, node.lineno, node.end_lineno or node.lineno, ast.get_docstring(node) or "")
    for field in node._fields:
        if field not in _AS_WRITTEN:
            value = getattr(node, field, None)
            for child in value if type(value) is list else (value,):
                if isinstance(child, ast.AST):
                    _rewrite(child, module, function, field == "func")

    if type(node) is ast.Call:
        node.func = _hooked(CALL_HOOK, Site(module, node.lineno, function), node.func)
    elif isinstance(node, ast.Attribute | ast.Subscript) and type(node.ctx) is not ast.Load:
        details = (getattr(node, "attr", None), type(node.ctx) is ast.Del)
        node.value = _hooked(STORE_HOOK, Site(module, node.lineno, function), node.value, *details)
    elif type(node) is ast.Attribute and not is_called:
        node.value = _call(READ_HOOK, node.lineno, node.value, node.attr)
    elif type(node) is ast.Try and node.finalbody:
        module.cleanup.update(range(node.finalbody[0].lineno, (node.end_lineno or 0) + 1))
    elif type(node) is ast.AugAssign and type(node.target) is ast.Name:
        # `location += step` writes through to the object that owns the vector.
        name = ast.copy_location(ast.Name(node.target.id, ast.Load()), node.target)
        store = _hooked(STORE_HOOK, Site(module, node.lineno, function), name, None, False)
        pair = ast.copy_location(ast.Tuple([node.value, store], ast.Load()), node)
        first = ast.copy_location(ast.Constant(0), node)
        node.value = ast.copy_location(ast.Subscript(pair, first, ast.Load()), node)


def _hooked(hook: str, site: Site, value: ast.expr, *details: str | bool | None) -> ast.Call:
    sites.append(site)
    return _call(hook, value.lineno, len(sites) - 1, value, *details)


def _call(hook: str, line: int, *arguments: ast.expr | str | int | None) -> ast.Call:
    at: dict[str, Any] = {"lineno": line, "col_offset": 0, "end_lineno": line, "end_col_offset": 0}
    nodes = [item if isinstance(item, ast.expr) else ast.Constant(item, **at) for item in arguments]
    return ast.Call(ast.Name(hook, ast.Load(), **at), nodes, [], **at)
