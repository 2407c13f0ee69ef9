"""Finds the server's Python as it is loaded, wherever it lives, and has it instrumented.

That is every source file but those of Blender, of the probe, and of libraries that never mention Blender. It is also
the source text that any of those files compiles or runs.
"""

import ast
import builtins
import copy
import functools
import importlib.util
import os
import runpy
import sys
import sysconfig
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType
from typing import Any

import addon_utils

from blendcheck.probe.instrument import Module, instrument

TEXT = "<exec>"  # stands for the file of source that came as text
_NEVER_TRACED = (Path(__file__).resolve().parents[1], Path(addon_utils.__file__).resolve().parents[1])
_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib")).resolve()

modules: dict[str, Module] = {}  # by absolute path
_texts: dict[int, tuple[CodeType, Module]] = {}  # by the id of each code object, which is kept so that its id stays
_hooks: dict[str, Callable[..., Any]] = {}


def module_of(code: CodeType) -> Module | None:
    """The instrumented source that some code came from."""
    if id(code) in _texts:
        return _texts[id(code)][1]
    return modules.get(code.co_filename)


def install(root: Path, hooks: dict[str, Callable[..., Any]]) -> None:
    """`root` is the add-on's folder or file. No bytecode is read or written for what gets instrumented."""
    _hooks.update(hooks)
    vars(builtins).update(hooks)
    vars(runpy)["compile"] = compile_text
    plain = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, fullname: str) -> CodeType | None:
        path = Path(loader.path).resolve()
        if not (path.is_relative_to(root) or _is_the_servers(path)):
            return plain(loader, fullname)
        source = importlib.util.decode_source(path.read_bytes())
        modules[loader.path] = module = Module(_name(path, root), source.split("\n"), str(path))
        tree = ast.parse(source, loader.path)
        instrument(tree, module)
        return compile(tree, loader.path, "exec", dont_inherit=True)

    SourceFileLoader.get_code = get_code  # type: ignore[assignment]


def compile_text(source: Any, filename: Any, mode: str, flags: int = 0, *options: Any, **named: Any) -> Any:
    """Stands in for `compile`."""
    compiled = compile(source, filename, mode, flags, *options, **named)  # This raises what the caller would see.
    if not isinstance(compiled, CodeType):
        return compiled
    if isinstance(source, ast.AST):
        return _instrumented(copy.deepcopy(source), ast.unparse(source), os.fsdecode(filename), mode, flags)
    text = source if isinstance(source, str) else importlib.util.decode_source(bytes(source))
    return _instrumented_text(text, os.fsdecode(filename), mode, flags)


def run_text(run: Callable[..., Any], source: Any, globals: Any = None, locals: Any = None, **named: Any) -> Any:
    """With `exec` or `eval` as `run`, stands in for it."""
    if globals is None:
        caller = sys._getframe(1)
        globals, locals = caller.f_globals, caller.f_locals if locals is None else locals
    if isinstance(source, str | bytes):
        source = compile_text(source.strip() if run is eval else source, "<string>", run.__name__)
    if globals.get("__builtins__", builtins) not in (builtins, vars(builtins)):  # The code may use only some builtins.
        globals.update(_hooks)
    return run(source, globals, locals, **named)


@functools.lru_cache(maxsize=1000)
def _instrumented_text(text: str, filename: str, mode: str, flags: int) -> CodeType:
    return _instrumented(compile(text, filename, mode, flags | ast.PyCF_ONLY_AST), text, filename, mode, flags)


def _instrumented(tree: Any, text: str, filename: str, mode: str, flags: int) -> CodeType:
    module = Module(Path(filename).name if filename.endswith(".py") else TEXT, text.split("\n"))
    instrument(tree, module)
    compiled: CodeType = compile(tree, filename, mode, flags, dont_inherit=True)
    waiting = [compiled]
    for code in waiting:
        _texts[id(code)] = code, module
        waiting += (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return compiled


def _is_the_servers(path: Path) -> bool:
    if any(map(path.is_relative_to, _NEVER_TRACED)):
        return False
    if any(map(_holds_libraries, path.parents)):
        source = path.read_bytes()
        return b"bpy" in source or b"bmesh" in source
    return True


@functools.cache
def _holds_libraries(folder: Path) -> bool:
    is_on_path = any(Path(entry).resolve() == folder for entry in sys.path)
    return folder == _STANDARD_LIBRARY or (is_on_path and any(folder.glob("*.dist-info")))


def _name(path: Path, root: Path) -> str:
    if path.anchor != root.anchor:
        return path.as_posix()
    return Path(os.path.relpath(path, root if root.is_dir() else root.parent)).as_posix()
