"""Rewrites a syntax tree, so that every call, store, lookup, function and caught exception passes through a hook.

`f(x)` becomes `call_hook(site, f)(x)`, and `a.b = v` becomes `store_hook(site, a, "b", False).b = value_hook(v)`.
`a.b` becomes `read_hook(a, "b").b`, and `a[k]` becomes `lookup_hook(a)[k]`. The hooks hand back their argument, so
frames, `super()` and the order of evaluation stay as written.
"""

import ast
from dataclasses import dataclass, field
from typing import Any, NamedTuple

CALL_HOOK = "__blendcheck_call__"
READ_HOOK = "__blendcheck_read__"
STORE_HOOK = "__blendcheck_store__"
VALUE_HOOK = "__blendcheck_value__"
LATE_HOOK = "__blendcheck_late__"
LOOKUP_HOOK = "__blendcheck_lookup__"
ENTER_HOOK = "__blendcheck_enter__"
CATCH_HOOK = "__blendcheck_catch__"
# Blender reads annotations to declare properties, and a `case` pattern cannot hold a call.
_AS_WRITTEN = ("annotation", "returns", "ctx", "pattern")
_CATCH_ALL = ("Exception", "BaseException")


class Function(NamedTuple):
    name: str
    line: int
    end: int
    docstring: str


@dataclass(eq=False)
class Module:
    file: str  # relative to the add-on's folder, or "<exec>"
    lines: list[str]
    path: str = ""  # absolute, unless the source came as text
    cleanup: set[int] = field(default_factory=set)  # the lines in `finally` blocks


class Site(NamedTuple):
    module: Module
    line: int
    function: Function | None
    key: str = ""  # of a store such as `a["key"] = v`


sites: list[Site] = []


def instrument(node: ast.AST, module: Module, function: Function | None = None, is_called: bool = False) -> None:
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        function = Function(node.name, node.lineno, node.end_lineno or node.lineno, ast.get_docstring(node) or "")
    for name in node._fields:
        if name not in _AS_WRITTEN:
            value = getattr(node, name, None)
            for child in value if type(value) is list else (value,):
                if isinstance(child, ast.AST):
                    instrument(child, module, function, name == "func")
    if isinstance(node, ast.expr):
        _hook_expression(node, Site(module, node.lineno, function), is_called)
    elif isinstance(node, ast.stmt | ast.ExceptHandler):
        _hook_statement(node, Site(module, node.lineno, function))


def _hook_expression(node: ast.expr, site: Site, is_called: bool) -> None:
    match node:
        case ast.Call():
            node.func = _at_site(CALL_HOOK, site, node.func)
        case ast.Attribute(ctx=ast.Load()):
            node.value = node.value if is_called else _call(READ_HOOK, site.line, node.value, node.attr)
        case ast.Attribute():
            node.value = _at_site(STORE_HOOK, site, node.value, node.attr, type(node.ctx) is ast.Del)
        case ast.Subscript(ctx=ast.Load()):
            if not isinstance(node.slice, ast.Slice | ast.Tuple):
                node.value = _call(LOOKUP_HOOK, site.line, node.value)
        case ast.Subscript():
            if isinstance(node.slice, ast.Constant):
                site = site._replace(key=str(node.slice.value))
            elif not isinstance(node.slice, ast.Slice | ast.Tuple):
                node.slice = _call(LATE_HOOK, site.line, node.slice)
            node.value = _at_site(STORE_HOOK, site, node.value, None, type(node.ctx) is ast.Del)
        case ast.Compare(ops=[ast.In() | ast.NotIn()]):
            node.comparators = [_call(LOOKUP_HOOK, site.line, node.comparators[0])]


def _hook_statement(node: ast.stmt | ast.ExceptHandler, site: Site) -> None:
    match node:
        case ast.Assign(targets=[ast.Attribute() | ast.Subscript()]):
            node.value = _call(VALUE_HOOK, site.line, node.value)
        case ast.AugAssign(target=ast.Name(id=name)):
            # `location += step` writes through to the object that owns the vector.
            store = _at_site(STORE_HOOK, site, ast.copy_location(ast.Name(name, ast.Load()), node), None, False)
            pair = ast.copy_location(ast.Tuple([node.value, store], ast.Load()), node)
            first = ast.copy_location(ast.Constant(0), node)
            node.value = ast.copy_location(ast.Subscript(pair, first, ast.Load()), node)
        case ast.AugAssign():
            node.value = _call(LATE_HOOK, site.line, node.value)
        case ast.Try(finalbody=[first_statement, *_]):
            site.module.cleanup.update(range(first_statement.lineno, (node.end_lineno or 0) + 1))
        case ast.FunctionDef() | ast.AsyncFunctionDef() if site.module.path:
            position = 0 if ast.get_docstring(node) is None else 1
            hook = _call(ENTER_HOOK, node.body[0].lineno, f"{site.module.path}:{site.line}")
            node.body.insert(position, ast.copy_location(ast.Expr(hook), hook))
        case ast.ExceptHandler():
            catches_all = node.type is None or (isinstance(node.type, ast.Name) and node.type.id in _CATCH_ALL)
            hook = _at_site(CATCH_HOOK, site, ast.copy_location(ast.Constant(catches_all), node))
            node.body.insert(0, ast.copy_location(ast.Expr(hook), hook))


def _at_site(hook: str, site: Site, value: ast.expr, *details: str | bool | None) -> ast.Call:
    sites.append(site)
    return _call(hook, value.lineno, len(sites) - 1, value, *details)


def _call(hook: str, line: int, *arguments: ast.expr | str | int | None) -> ast.Call:
    at: dict[str, Any] = {"lineno": line, "col_offset": 0, "end_lineno": line, "end_col_offset": 0}
    nodes = [item if isinstance(item, ast.expr) else ast.Constant(item, **at) for item in arguments]
    return ast.Call(ast.Name(hook, ast.Load(), **at), nodes, [], **at)
