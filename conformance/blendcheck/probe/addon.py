"""Loads and starts the add-on under test as the artist's Blender would."""

import errno
import gc
import importlib
import importlib.util
import re
import socket
import sys
import time
import traceback
import zipfile
from pathlib import Path
from typing import Any

import addon_utils
import bpy

from blendcheck.model.errors import CannotRun
from blendcheck.model.requests import addon as requests
from blendcheck.model.requests import answers
from blendcheck.probe import faults, history, rewrite, timers

OLDEST_BLENDER = (4, 5)
MARKER = "blendcheck"
SETTLE_SECONDS = 0.5

_bound: list[tuple[Any, Any]] = []  # each socket that something in this Blender has tried to bind, and where to


class _AppWithWindow:
    """`bpy.app`, except that it denies being headless. Add-ons refuse to start, or skip undo, when it is."""

    background = False

    def __init__(self, app: Any) -> None:
        self._app = app

    def __getattr__(self, name: str) -> Any:
        return getattr(self._app, name)


@answers(requests.Start)
def start(
    path: str, name: str, package: str | None, hook: str | None, variables: dict[str, Any], background: bool
) -> requests.Started:
    """Enable the add-on at `path` as module `name`. `package` is the file of its top package, if it has one."""
    if bpy.app.version < OLDEST_BLENDER:
        raise CannotRun(f"Blender {bpy.app.version_string} is too old: use 4.5 or later")
    timers.install()
    if not background:
        bpy.app = _AppWithWindow(bpy.app)
    _watch_binds()
    history.push("Original")
    bpy.context.preferences.addons.new().module = MARKER
    try:
        module = _enable(*_place(Path(path), name, package))
        if hook:
            _run_hook(hook, {"bpy": bpy, "addon": module, **variables})
    except (Exception, SystemExit) as error:
        _listening_ports(wait=False)  # A taken port is the better explanation.
        raise CannotRun(f"the add-on {name} did not start: {_explain(error)}") from error
    gc.freeze()  # What has been loaded so far stays, and walking it takes as long as twenty snapshots.
    return {"version": ".".join(map(str, bpy.app.version)), "ports": _listening_ports(wait=True)}


@answers(requests.IsEnabled)
def is_enabled() -> bool:
    """False once a tool has loaded the factory settings, which switches every add-on off."""
    return MARKER in bpy.context.preferences.addons


def _watch_binds() -> None:
    """Not with an audit hook, which would slow down every look at a stack frame."""
    plain = socket.socket.bind

    def bind(sock: socket.socket, address: Any, /) -> None:
        _bound.append((sock, address))
        plain(sock, address)

    socket.socket.bind = bind  # type: ignore[method-assign, assignment]


def _place(path: Path, name: str, package: str | None) -> tuple[str, Path]:
    """Make the add-on importable. Returns its module name, and where its source is."""
    if path.suffix == ".zip":
        unpacked = Path.home() / "addon" / name
        with zipfile.ZipFile(path) as archive:
            archive.extractall(unpacked)
        path = min(unpacked.rglob("__init__.py"), key=lambda file: len(file.parts)).parent
        name = path.name
    rewrite.install(path.resolve(), faults.HOOKS)
    if package:
        _import_file(name.partition(".")[0], Path(package))
    elif (path / "blender_manifest.toml").is_file():
        repos = bpy.context.preferences.extensions.repos
        repos.new(name="blendcheck", module="blendcheck", custom_directory=str(path.parent))
        name = f"bl_ext.blendcheck.{name}"
    else:
        sys.path.append(str(path.parent))
        _import_file(name, path / "__init__.py" if path.is_dir() else path)
    return name, path


def _import_file(name: str, file: Path) -> None:
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec and spec.loader
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)


def _enable(name: str, path: Path) -> Any:
    def fail(error: Exception) -> None:
        raise error

    if name.startswith("bl_ext."):
        return addon_utils.enable(name, default_set=True, handle_error=fail)
    module = importlib.import_module(name)
    if hasattr(module, "register"):
        bpy.context.preferences.addons.new().module = name  # where the add-on finds its preferences
        module.register()
    return module


def _run_hook(hook: str, scope: dict[str, Any]) -> None:
    if reference := re.fullmatch(r"([\w.]+):(\w+)", hook):
        module, function = reference.groups()
        # An extension lives under a prefix that its author does not write.
        prefix = "bl_ext.blendcheck." if scope["addon"].__name__.startswith("bl_ext.") else ""
        getattr(importlib.import_module(prefix + module), function)()
    else:
        exec(compile(hook, "[blender] start", "exec"), scope)


def _listening_ports(wait: bool) -> list[int]:
    """The TCP ports that the add-on holds. It may bind them from a thread or a timer, a moment after it starts."""
    deadline = time.monotonic() + SETTLE_SECONDS
    timers.hurry = True
    while wait and not _bound and time.monotonic() < deadline:
        time.sleep(timers.pump())
    timers.hurry = False
    wanted = [(sock, address[1]) for sock, address in _bound if isinstance(address, tuple)]
    while wait and time.monotonic() < deadline and not all(_port_of(sock) for sock, _ in wanted):
        time.sleep(0.001)
    held = [port for sock, _ in wanted if (port := _port_of(sock))]
    for _, port in [] if held else wanted:
        if _is_taken(port):
            raise CannotRun(
                f"the add-on could not listen on port {port}: another program holds it, perhaps your open Blender. "
                "Close that, or give both sides a free port with {port} in blendcheck.toml."
            )
    return held


def _port_of(sock: socket.socket) -> int:
    try:
        return int(sock.getsockname()[1])
    except OSError:
        return 0


def _is_taken(port: int) -> bool:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError as error:
        return error.errno == errno.EADDRINUSE
    return False


def _explain(error: BaseException) -> str:
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in rewrite.modules]
    where = f" at {rewrite.modules[frames[-1].filename].file}:{frames[-1].lineno}" if frames else ""
    return f"{type(error).__name__}{where}: {error}"
