"""Loads and starts the add-on under test as the artist's Blender would."""

import errno
import gc
import importlib
import importlib.util
import os
import re
import socket
import sys
import time
import tomllib
import traceback
import zipfile
from pathlib import Path
from typing import Any

import addon_utils
import bpy

from blendcheck.model.errors import CannotRun
from blendcheck.model.requests import addon as requests
from blendcheck.model.requests import answers
from blendcheck.probe import faults, headless, history, libraries, modals, rewrite, sockets, timers

OLDEST_BLENDER = (4, 5)
MANIFEST = "blender_manifest.toml"
MARKER = "blendcheck"
SETTLE_SECONDS = 0.5

_bound: list[int] = []  # the ports that this Blender has bound; 0 for other addresses
_taken: list[int] = []  # the ports that it wanted, and that another program holds


@answers(requests.Interpreter)
def interpreter() -> str:
    return sys.executable


@answers(requests.Libraries)
def set_libraries(is_shared: bool, folder: str | None) -> None:
    if is_shared:
        libraries.hide_the_harness()
    if folder:
        libraries.add(folder)


@answers(requests.Start)
def start(
    path: str,
    name: str,
    package: str | None,
    hook: str | None,
    variables: dict[str, Any],
    background: bool,
    restart: bool,
) -> requests.Started:
    """Enable the add-on at `path` as module `name`. `package` is the file of its top package, if it has one."""
    if bpy.app.version < OLDEST_BLENDER:
        raise CannotRun(f"Blender {bpy.app.version_string} is too old: use 4.5 or later")
    timers.install()
    if bpy.app.background:
        headless.watch_modal_operators()
        if not background:
            headless.deny()
    elif not restart:
        modals.spare_machinery()
    sockets.send_at_once()
    _watch_binds()
    history.push("Original")
    bpy.context.preferences.addons.new().module = MARKER
    try:
        module = _enable(*_place(Path(path), name, package))
        scope = {"bpy": bpy, "addon": module, **variables}
        if hook:
            _run_hook(hook, scope)
        if hook and restart:
            bpy.app.handlers.load_post.append(bpy.app.handlers.persistent(lambda *_: _run_hook(hook, scope)))
    except (Exception, SystemExit) as error:
        _refuse_a_taken_port()  # A taken port is the better explanation.
        raise CannotRun(f"the add-on {name} did not start: {_explain(error)}") from error
    gc.freeze()  # What has been loaded so far stays, and walking it takes as long as twenty snapshots.
    _settle()
    _refuse_a_taken_port()
    return {"version": ".".join(map(str, bpy.app.version)), "module": module.__name__}


@answers(requests.Mark)
def mark(name: str | None) -> None:
    timers.hurry = name is not None
    if name and name not in bpy.data.objects:
        bpy.context.scene.collection.objects.link(bpy.data.objects.new(name, None))


@answers(requests.IsEnabled)
def is_enabled() -> bool:
    """False once a tool has loaded the factory settings, which switches every add-on off."""
    return MARKER in bpy.context.preferences.addons


def _watch_binds() -> None:
    """Not with an audit hook, which would slow down every look at a stack frame."""
    plain = socket.socket.bind

    def bind(sock: socket.socket, address: Any, /) -> None:
        port = address[1] if isinstance(address, tuple) and sock.type == socket.SOCK_STREAM else 0
        # With SO_REUSEPORT, or SO_REUSEADDR on Windows, it would share the port with the user's Blender.
        if port and port not in _bound and is_taken(port):
            _taken.append(port)
            raise OSError(errno.EADDRINUSE, os.strerror(errno.EADDRINUSE))
        plain(sock, address)
        _bound.append(port)

    def is_taken(port: int) -> bool:
        with socket.socket() as trial:
            if sys.platform != "win32":  # Connections that have just closed do not count.
                trial.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                plain(trial, ("127.0.0.1", port))
            except OSError as error:
                return error.errno == errno.EADDRINUSE
        return False

    socket.socket.bind = bind  # type: ignore[method-assign, assignment]


def _place(path: Path, name: str, package: str | None) -> tuple[str, Path]:
    """Make the add-on importable. Returns its module name, and where its source is."""
    if path.suffix == ".zip":
        path = _unpack(path, Path.home() / "addon" / name)
        name = path.stem
    rewrite.install(path.resolve(), faults.HOOKS)
    if package:
        _import_file(name.partition(".")[0], Path(package))
    elif (path / MANIFEST).is_file() and not _is_only_legacy(path):
        repos = bpy.context.preferences.extensions.repos
        repos.new(name="blendcheck", module="blendcheck", custom_directory=str(path.parent))
        name = f"bl_ext.blendcheck.{name}"
    else:
        sys.path.append(str(path.parent))
        _import_file(name, path / "__init__.py" if path.is_dir() else path)
    return name, path


def _unpack(archive: Path, folder: Path) -> Path:
    """The add-on in a zip. Blender installs an extension under the id in its manifest."""
    with zipfile.ZipFile(archive) as opened:
        opened.extractall(folder)
    found = [*folder.rglob("__init__.py")] or [*folder.glob("*.py")]
    if not found:
        raise ValueError(f"{archive.name} holds no Python package or file")
    first = min(found, key=lambda file: len(file.parts))
    if first.name != "__init__.py":
        return first
    id = str(_manifest(first.parent).get("id", ""))
    if not id.isidentifier():
        return first.parent
    (Path.home() / "extensions").mkdir()
    return first.parent.rename(Path.home() / "extensions" / id)


def _manifest(folder: Path) -> dict[str, Any]:
    try:
        return tomllib.loads((folder / MANIFEST).read_text(encoding="utf-8"))
    except (OSError, ValueError):
        return {}


def _is_only_legacy(folder: Path) -> bool:
    """Whether Blender would reject its manifest, and load it by its `bl_info` from the folder for add-ons."""
    if b"bl_info" not in (folder / "__init__.py").read_bytes():
        return False
    validate = importlib.import_module("bl_pkg.cli.blender_ext").pkg_manifest_from_dict_and_validate
    return isinstance(validate(_manifest(folder), from_repo=False, strict=False), str)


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


def _settle() -> None:
    """Give the add-on a moment to bind its port from a thread or a timer."""
    deadline = time.monotonic() + SETTLE_SECONDS
    timers.hurry = True
    while not (_bound or _taken) and time.monotonic() < deadline:
        time.sleep(timers.pump())
    timers.hurry = False


def _refuse_a_taken_port() -> None:
    if _taken and not _bound:
        raise CannotRun(
            f"the add-on could not listen on port {_taken[0]}: another program holds it, perhaps your open Blender. "
            "Close that, or give both sides a free port with {port} in blendcheck.toml."
        )


def _explain(error: BaseException) -> str:
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in rewrite.modules]
    where = f" at {rewrite.modules[frames[-1].filename].file}:{frames[-1].lineno}" if frames else ""
    advice = ". Name what it imports in `requirements` under [blender]" * isinstance(error, ModuleNotFoundError)
    return f"{type(error).__name__}{where}: {error}{advice}"
