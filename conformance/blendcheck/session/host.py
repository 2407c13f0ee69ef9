"""Runs a config: Blender with the add-on inside it, and the server beside it."""

import importlib.machinery
import importlib.util
import os
import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from blendcheck.client.connection import Connection
from blendcheck.client.reply import parse_json
from blendcheck.model.config import Config, HeaderFile
from blendcheck.model.errors import CannotRun, Lost
from blendcheck.model.jsontree import follow
from blendcheck.model.requests.addon import Interpreter, Libraries, Start, Started
from blendcheck.sandbox import cache, environments
from blendcheck.sandbox.child import Child
from blendcheck.sandbox.namespaces import Isolation
from blendcheck.sandbox.sandbox import Sandbox, find_program, why_not_isolated
from blendcheck.session.blender import Blender

HEADER_SECONDS = 5
MAX_HEADER_FILE = 2**16


class Host:
    """One Blender and one server. They start in the background, so that the caller can import meanwhile."""

    def __init__(self, config: Config) -> None:
        addon = _locate_addon(config)
        self.config = config
        self._environment = server_environment(config)
        self.sandbox = Sandbox(_isolation(config, Path(addon["path"])))
        self._connection: Connection | None = None
        settings = config.blender
        try:
            ports = {name: self.sandbox.claim_port() for name in ("port", "port2")}
            self.variables = {**ports, "tmp": str(self.sandbox.work), "home": str(self.sandbox.home)}
            if self._environment:
                self.variables["project"] = str(self._environment.project)
            self.blender = Blender(
                self.sandbox,
                executable=settings.executable and self._program(settings.executable),
                python=settings.python and self._program(settings.python),
                version=next(iter(settings.version), None),
                window=settings.window,
                env=self._expand_all(settings.env),
                timeout=max(config.timeout, 60),
            )
            self.children: dict[str, Child] = {"Blender": self.blender.child}
            if not config.server.wait_for_addon:
                self._launch_server()
        except BaseException:
            self.sandbox.close()
            raise
        starter = ThreadPoolExecutor(1)
        self._started = starter.submit(self._start, addon)
        starter.shutdown(wait=False)

    def started(self) -> Started:
        """Wait for the add-on to be up and the server to be launched."""
        return self._started.result()

    def connect(self) -> Connection:
        """Wait for both to be up, and run the server's set-up calls."""
        if self._connection is None:
            self.started()
            server = self.config.server
            self._connection = Connection(self.sandbox, self.children, self.url, self._headers, self.config.timeout)
            if not self.config.blender.window:  # There a request may wait for a redraw, which compiles shaders.
                self.blender.timeout = self.config.timeout
            for step in server.setup:
                self._set_up(self._connection, step.command, step.params)
        return self._connection

    @property
    def url(self) -> str | None:
        url: str | None = self.expand(self.config.server.url)
        return url

    def expand(self, value: Any) -> Any:
        """Fill in the placeholders, in strings at any depth."""
        if isinstance(value, dict):
            return {key: self.expand(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.expand(item) for item in value]
        return self.config.expand(value, self.variables) if isinstance(value, str) else value

    def close(self) -> None:
        self.sandbox.stop(self.blender.child)
        self._started.exception()  # It ends as soon as Blender has.
        self.sandbox.close()
        self.blender.close()
        if self._connection:
            self._connection.close()

    def _start(self, addon: dict[str, Any]) -> Started:
        settings, server = self.config.blender, self.config.server
        variables = {"root": str(self.config.root), **self.variables}
        try:
            self.blender.ask(Libraries(self.blender.is_shared, self._addon_packages()))
            started = self.blender.ask(
                Start(
                    **addon,
                    hook=settings.start,
                    variables=variables,
                    background=settings.background,
                    restart=settings.restart,
                )
            )
        except Lost as error:
            raise CannotRun(f"the add-on did not start (register() and `start` must return): {error}") from None
        self.blender_version: str = started["version"]
        if server.wait_for_addon:
            self._launch_server()
        return started

    def _addon_packages(self) -> str | None:
        if not (requirements := self.config.blender.requirements):
            return None
        python, namespaces = self.blender.ask(Interpreter()), self.config.sandbox.namespaces
        return str(environments.for_addon(python, requirements, namespaces=namespaces))

    def _launch_server(self) -> None:
        server = self.config.server
        if server.command:
            program, *arguments = server.command
            env = self._expand_all(server.env)
            if python := self._environment and self._environment.python:
                program = program.replace("{python}", str(python))
                env["PATH"] = os.pathsep.join([str(python.parent), env.get("PATH") or os.environ.get("PATH", "")])
            command = [self._program(program), *map(self._argument, arguments)]
            cwd = self.config.resolve(self.expand(server.cwd)) if server.cwd else None
            self.children["the server"] = self.sandbox.spawn("the server", command, env, piped=not server.url, cwd=cwd)

    def _headers(self) -> dict[str, str]:
        return {
            name: self.expand(value) if isinstance(value, str) else self.read_header(name, value)
            for name, value in self.config.server.headers.items()
        }

    def read_header(self, name: str, source: HeaderFile) -> str:
        """Read the file as the children see it, since one of them may have written it."""
        path = self.config.resolve(self.expand(source.file))
        deadline = time.monotonic() + min(self.config.timeout, HEADER_SECONDS)
        while True:
            with (
                suppress(OSError),
                self.sandbox.as_seen_inside(path).open(encoding="utf-8-sig", errors="replace") as file,
            ):
                text = file.read(MAX_HEADER_FILE)
                if value := str(follow(parse_json(text), source.key) or "") if source.key else text.strip():
                    return source.prefix + value
            if time.monotonic() > deadline:
                lack = f"has no {source.key!r}" if source.key else "is empty"
                raise CannotRun(f"{self.config.path}: server.headers.{name}: {path} cannot be read or {lack}")
            time.sleep(0.02)

    def _set_up(self, connection: Connection, tool: str, params: dict[str, Any]) -> None:
        try:
            result = connection.call(tool, self.expand(params), self.config.timeout)
        except Lost as error:
            raise CannotRun(f"the set-up call {tool} failed: {error}") from None
        if result.get("isError"):
            raise CannotRun(f"the set-up call {tool} was refused: {result!r:.300}")

    def _expand_all(self, table: dict[str, Any]) -> dict[str, str]:
        return {key: self.expand(str(value)) for key, value in table.items()}

    def _program(self, name: str) -> str:
        """A bare name is looked up on PATH; anything else is a path from the config's folder."""
        name = self.expand(name)
        return name if Path(name).name == name else str(self.config.resolve(name))

    def _argument(self, text: str) -> str:
        """The server runs in the scratch folder, so a script named relative to the config is made absolute."""
        text = self.config.expand(text, self.variables)
        if re.search(r"\.(py|[mc]?[jt]s|jar|dll|sh)$", text) and (self.config.root / text).is_file():
            return str(self.config.root / text)
        return text


def isolation_notice(config: Config) -> str | None:
    """The line for a run to print if Linux refuses the namespaces that its config expects."""
    if sys.platform == "linux" and config.sandbox.namespaces and (reason := why_not_isolated()):
        return f"note: this system refuses namespaces ({reason}), so the server can reach your files and network"
    return None


def server_environment(config: Config) -> environments.Environment | None:
    """Build or refresh the environment that the config asks for, if it asks for one."""
    server = config.server
    if not (server.project or server.requirements):
        return None
    project = config.resolve(server.project).resolve() if server.project else None
    return environments.for_server(config.root, project, server.requirements, namespaces=config.sandbox.namespaces)


def _isolation(config: Config, addon: Path) -> Isolation | None:
    if not config.sandbox.namespaces:
        return None
    server, blender = config.server, config.blender
    command = server.command or []
    named = [
        config.root / config.expand(word) for word in (*command, server.cwd, blender.executable, blender.python) if word
    ]
    built = [cache.folder()] if server.project or server.requirements or blender.requirements else []
    programs = [find_program(name) for name in command[:1]]
    places = [
        config.root,
        addon,
        Path(sys.prefix),
        *built,
        *named,
        *(path.parent for path in (*named, *programs) if path),
    ]
    return Isolation(config.sandbox.network, [config.resolve(folder) for folder in config.sandbox.folders], places)


def _locate_addon(config: Config) -> dict[str, Any]:
    """Find the add-on's source without importing it."""
    given = config.blender.addon
    for path in (config.resolve(given), config.resolve(f"{given}.py")):
        if (path / "__init__.py").is_file() or (path.is_file() and path.suffix in (".py", ".zip")):
            path = path.resolve()
            return {
                "path": str(path),
                "name": re.sub(r"[^\w-]", "_", path.name if path.is_dir() else path.stem),
                "package": None,
            }
    if re.fullmatch(r"\w+(\.\w+)*", given):
        top, *inner = given.split(".")
        spec = importlib.machinery.PathFinder.find_spec(top, [str(config.root)])
        spec = spec if spec and spec.origin else importlib.util.find_spec(top)
        if spec and spec.origin and spec.has_location:
            origin = Path(spec.origin)
            stem = (origin.parent if spec.submodule_search_locations else origin.with_suffix("")).joinpath(*inner)
            for path in (stem, stem.with_suffix(".py")):
                if (path / "__init__.py").is_file() or path.is_file():
                    return {"path": str(path), "name": given, "package": spec.origin}
    raise CannotRun(
        f"{config.path}: blender.addon: {given!r} is not a folder with an __init__.py, a .py file or a .zip "
        f"in {config.root}, nor an importable module"
    )
