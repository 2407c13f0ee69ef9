"""Reads and validates blendcheck.toml."""

import fnmatch
import math
import re
import sys
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PrivateAttr,
    ValidationError,
    model_validator,
)

from blendcheck.model.case import Case, Command, Dialect, Gateway, Table, ToolSettings, whole_of
from blendcheck.model.errors import CannotRun
from blendcheck.model.text import printable, suggest

FILE_NAME = "blendcheck.toml"
WORKED_OUT_NAME = "blendcheck-worked-out.toml"
MAX_BYTES = 10_000_000
PLACEHOLDERS = ("{root}", "{python}", "{port}", "{port2}", "{tmp}", "{home}", "{project}")

# A wheel carries the reference config, goldens and scenes inside the package; a checkout has them at its root.
_PACKAGED = Path(__file__).parents[1] / "reference"
REFERENCE_ROOT = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[3]
BUILT_IN_FIXTURES = REFERENCE_ROOT / "fixtures" / "blend"


def _no_misspelt_placeholder(value: str | int) -> str | int:
    for word in re.findall(r"(?<!\$)\{ *\w+ *\}", str(value)):
        if word not in PLACEHOLDERS and (meant := word.lower().replace(" ", "")) in PLACEHOLDERS:
            raise ValueError(f"{word} is no placeholder; did you mean {meant}?")
    return value


Environment = dict[str, Annotated[str | int, AfterValidator(_no_misspelt_placeholder)]]


def blender_version(text: str) -> str:
    if not re.fullmatch(r"[0-9]{1,2}(\.[0-9]{1,2}){1,2}", text):
        raise ValueError(f'{text!r} is not a version of Blender, such as "4.5"')
    return text


def _as_list(value: object) -> object:
    return value if isinstance(value, list) else [value]


BlenderVersion = Annotated[str, AfterValidator(blender_version)]


class NoConfig(CannotRun):
    """The folder has no config."""


class HeaderFile(Table):
    """A header whose value is in a file, such as a token that the add-on writes when it starts."""

    file: str
    key: str | None = None  # the dotted path to the value, if the file is JSON
    prefix: str = ""


class ServerSettings(Table):
    command: list[str] | None = Field(default=None, min_length=1)
    url: str | None = Field(default=None, pattern=r"^https?://")
    project: str | None = None
    requirements: list[str] = []
    env: Environment = {}
    cwd: str | None = None
    headers: dict[str, str | HeaderFile] = {}
    proof: Command | None = None
    setup: list[Command] = []
    gateway: Gateway | None = None
    wait_for_addon: bool = True

    @model_validator(mode="after")
    def _reachable(self) -> Self:
        if not (self.command or self.url):
            raise ValueError("give a `command`, a `url`, or both")
        return self


class BlenderSettings(Table):
    addon: str = Field(min_length=1)
    start: str | None = None
    restart: bool = False
    requirements: list[str] = []
    env: Environment = {}
    fixtures: list[str] = []
    executable: str | None = None
    python: str | None = None
    version: Annotated[list[BlenderVersion], BeforeValidator(_as_list)] = []
    window: bool = False
    background: bool = False
    bookkeeping: list[str] = []

    @model_validator(mode="after")
    def _one_blender(self) -> Self:
        if sum(map(bool, (self.executable, self.python, self.version))) > 1:
            raise ValueError("give only one of `executable`, `python` and `version`")
        if self.restart and not self.start:
            raise ValueError("`restart` runs `start` again, so it needs one")
        return self


class SandboxSettings(Table):
    namespaces: bool = True
    network: bool = False
    folders: list[str] = []


class Config(Table):
    version: Literal[1] = 1
    folder: str | None = None  # that paths start from, if not the config's own
    snapshots: str = "snapshots"
    baseline: str | None = None
    plugins: list[str] = []
    timeout: float = Field(30, gt=0, le=86_400)
    server: ServerSettings
    blender: BlenderSettings
    sandbox: SandboxSettings = SandboxSettings()
    dialect: Dialect | None = None
    tools: dict[str, ToolSettings] = {}
    _path: Path = PrivateAttr()

    @property
    def path(self) -> Path:
        return self._path

    @property
    def root(self) -> Path:
        return (self._path.parent / self.folder).resolve() if self.folder else self._path.parent

    @property
    def is_worked_out(self) -> bool:
        """Whether it is the one that `check` keeps in the cache for a folder that has none."""
        return self._path.name == WORKED_OUT_NAME

    def on_blender(self, version: str) -> None:
        """Use this Blender, whichever the file names."""
        self.blender = self.blender.model_copy(update={"version": [version], "executable": None, "python": None})

    def resolve(self, path: str) -> Path:
        return self.root / Path(self.expand(path)).expanduser()

    def expand(self, text: str, variables: Mapping[str, object] | None = None) -> str:
        """Fill in the placeholders. Other braces are left alone, for JSON in a command line."""
        values = {"root": self.root, "python": sys.executable, **(variables or {})}
        return re.sub(r"\{(\w+)\}", lambda match: str(values.get(match[1], match[0])), text)

    def settings(self, tool: str) -> ToolSettings:
        """A tool's own table, else the first whose name is a pattern that matches. An operation can use its tool's."""
        for name in (tool, whole_of(tool)):
            matching = (table for pattern, table in self.tools.items() if fnmatch.fnmatchcase(name, pattern))
            if table := self.tools.get(name) or next(matching, None):
                return table
        return ToolSettings()

    def fixtures(self) -> dict[str, Path]:
        """Every scene that a case can name, the user's first."""
        scenes = {path.stem: path for path in map(self.resolve, self.blender.fixtures)}
        return scenes | {path.stem: path for path in BUILT_IN_FIXTURES.glob("*.blend") if path.stem not in scenes}

    def default_fixtures(self) -> list[str]:
        return [Path(path).stem for path in self.blender.fixtures] or ["stage", "studio"]


def find(file: Path | None = None, *, reference: bool = False, folder: Path | None = None) -> Config:
    """The config that a command line asks for: the reference server's, a named file, or the one in this folder."""
    if reference or file:
        return load(file or REFERENCE_ROOT / FILE_NAME)
    folder = folder or Path.cwd()
    project = folder / "pyproject.toml"
    if (folder / FILE_NAME).is_file():
        return load(folder / FILE_NAME)
    if project.is_file() and "blendcheck" in _read(project).get("tool", {}):
        return load(project)
    raise NoConfig(
        f"no {FILE_NAME} in {folder}, and no [tool.blendcheck] in a pyproject.toml. "
        "Run `blendcheck init` to write one, or name one with --config."
    )


def load(path: Path) -> Config:
    table = _read(path)
    if "tool" in table or path.name == "pyproject.toml":
        table = table.get("tool", {}).get("blendcheck", {})
    return from_table(table, path)


def from_table(table: dict[str, Any], path: Path) -> Config:
    """The config that a file at `path` would give, if it held `table`."""
    try:
        config = Config.model_validate(table)
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(_written(problem["loc"], table)[:8]) or "top level"
        raise CannotRun(printable(f"{path}: {where}: {problem['msg'].removeprefix('Value error, ')}")) from None
    config._path = path.parent.resolve() / path.name
    _check_fixtures(config)
    _check_folders(config)
    for tool, settings in config.tools.items():
        _name_cases(config, tool, settings.cases)
    return config


def _written(location: tuple[str | int, ...], table: Any) -> list[str]:
    """An error's location, without the names that pydantic adds for the members of a union."""
    parts = []
    for part in location:
        if isinstance(table, dict | list) and not (isinstance(table, list) and isinstance(part, str)):
            parts.append(str(part))
            table = table.get(part, table) if isinstance(table, dict) else table[int(part)]
    return parts


def _read(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise CannotRun(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB")
        return tomllib.loads(path.read_text(encoding="utf-8-sig"), parse_float=_finite)
    except OSError as error:
        raise CannotRun(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise CannotRun(f"{path} is not UTF-8 text, as TOML must be") from None
    except ValueError as error:
        raise CannotRun(f"{path} is not valid TOML: {error}") from None
    except RecursionError:
        raise CannotRun(f"{path} is nested too deeply") from None


def _finite(text: str) -> float:
    if not math.isfinite(float(text)):
        raise ValueError(f"{text} cannot be sent as JSON")
    return float(text)


def _check_fixtures(config: Config) -> None:
    paths = [config.resolve(path) for path in config.blender.fixtures]
    for index, path in enumerate(paths):
        if not path.is_file():
            raise CannotRun(f"{config.path}: blender.fixtures: {path} does not exist")
        if path.stem in (earlier.stem for earlier in paths[:index]):
            raise CannotRun(f"{config.path}: blender.fixtures: two scenes are named {path.stem!r}")


def _check_folders(config: Config) -> None:
    named = [("sandbox.folders", folder) for folder in config.sandbox.folders]
    named += [("folder", "."), ("server.project", config.server.project or ".")]
    if config.server.cwd not in (None, "{tmp}", "{project}"):
        named += [("server.cwd", str(config.server.cwd))]
    for key, folder in named:
        if not config.resolve(folder).is_dir():
            raise CannotRun(f"{config.path}: {key}: {config.resolve(folder)} is not a folder")


def _name_cases(config: Config, tool: str, cases: list[Case]) -> None:
    """Give each case its fixture and a name that is unique within the tool."""
    fixtures = config.fixtures()
    taken = [case.name for case in cases if case.name]
    if len(set(taken)) < len(taken):
        raise CannotRun(f"{config.path}: tools.{tool}: two cases have the same name")
    for case in cases:
        case.fixture = case.fixture or config.default_fixtures()[0]
        if case.fixture not in fixtures:
            raise CannotRun(
                f"{config.path}: tools.{tool}: no fixture {case.fixture!r}; {suggest(case.fixture, fixtures)}"
            )
        if not case.name:
            numbered = (f"{case.fixture}-{number}" for number in range(2, len(cases) + 2))
            case.name = next(name for name in (case.fixture, *numbered) if name not in taken)
            taken.append(case.name)
