"""A project's source files, and the environment variables that they name."""

import re
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path

from blendcheck.model.errors import CannotRun
from blendcheck.sandbox.mirror import MAX_FILES, own_files

MAX_SOURCES = 5_000
MAX_FILE_BYTES = 2_000_000
CODE = (".py", ".ts", ".mts", ".js", ".mjs", ".cjs")
METADATA = ("blender_manifest.toml", "pyproject.toml", "requirements.txt", "package.json")
_ASIDE = re.compile(r"(?i)(tests?|examples?|docs?|benchmarks?|build|vendor)([_-].*)?|test_.*|.*[._](test|spec)\..*")
_VARIABLE = re.compile(r"""(?:["']|process\.env\.)([A-Z][A-Z0-9]*(?:_[A-Z0-9]+)*)\b(?![ .-]\w)""")
_CONSTANTS = ("DEFAULT_", "ENV_")
BESIDE_THE_BRIDGE = {"GATEWAY", "METRICS", "ADMIN", "DEBUG", "DASHBOARD"}
_FOR_CLIENTS = {"HTTP", "SSE", "WEB", "UI", "OLLAMA"}

Sources = dict[Path, str]  # the text of each file, by its path in the project


def read(root: Path) -> tuple[Sources, list[Path]]:
    """The sources, without tests and examples, and the zip files."""
    files = [path.relative_to(root) for path in islice(own_files(root), MAX_FILES)]
    own = [path for path in files if not any(map(_ASIDE.fullmatch, path.parts))]
    wanted = [path for path in own if path.suffix in CODE or path.name in METADATA]
    if len(files) == MAX_FILES or len(wanted) > MAX_SOURCES:
        raise CannotRun(
            f"{root} is past the limit of {MAX_FILES:,} files or {MAX_SOURCES:,} source files for working out a "
            "config. Run this in the server's own folder."
        )
    try:
        small = (path for path in wanted if (root / path).stat().st_size < MAX_FILE_BYTES)
        sources = {path: (root / path).read_text(encoding="utf-8-sig", errors="replace") for path in small}
    except OSError as error:
        raise CannotRun(f"cannot read {error.filename}: {error.strerror}") from None
    return sources, [path for path in files if path.suffix == ".zip"]


def under(sources: Sources, place: Path) -> Sources:
    return {path: text for path, text in sources.items() if path.is_relative_to(place)}


def mention(sources: Sources, pattern: str) -> bool:
    return any(re.search(pattern, text) for text in sources.values())


def variables(texts: Iterable[str], is_wanted: Callable[[list[str]], object]) -> list[str]:
    """The names in capitals that may be environment variables, if `is_wanted` takes their words."""
    names = dict.fromkeys(name for text in texts for name in _VARIABLE.findall(text))
    return [name for name in names if not name.startswith(_CONSTANTS) and is_wanted(name.split("_"))]


def port_variables(sources: Sources, port: str) -> dict[str, str]:
    """Values for the variables that may say where the bridge is."""
    texts = sources.values()
    names = variables(texts, lambda said: said[-1] == "PORT" and not BESIDE_THE_BRIDGE & set(said))
    plain = [name for name in names if name != "PORT" and not _FOR_CLIENTS & set(name.split("_"))]
    urls = variables(texts, lambda said: said[-2:] in (["BRIDGE", "URL"], ["BLENDER", "URL"]))
    return dict.fromkeys(plain or names, port) | dict.fromkeys(urls, f"http://127.0.0.1:{port}")
