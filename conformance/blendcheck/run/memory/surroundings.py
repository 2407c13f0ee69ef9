"""The files whose use by a call cannot be traced: the front, data files, scenes, and blendcheck itself."""

import os
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import blendcheck
from blendcheck.model.config import Config

MAX_FILES = 50_000
# What people and blendcheck write about a server. No server's behaviour depends on these.
_WRITINGS = (".md", ".rst", ".html", ".xml", ".log", ".patch", ".diff", ".ambr", ".pyc")
Stamps = dict[str, tuple[int, int]]  # each file's size and time


def stamps(config: Config, traced: list[Path]) -> Stamps | None:
    """Of all that is in the config's folder, beside traced code, or named by the config. None if that is too much."""
    words = [*(config.server.command or ()), *config.server.env.values(), *config.blender.env.values()]
    words += filter(None, (config.blender.addon, config.blender.executable, config.blender.python))
    named = [config.resolve(part) for word in words for part in str(word).split(os.pathsep) if part]
    named = [path for path in named if os.path.exists(path) and path != Path(path.anchor)]  # noqa: PTH110 - never raises
    environments = [path.parents[1] for path in named if path.parents[1:] and _is_environment(path.parents[1])]
    places = {config.root, Path(blendcheck.__file__).parent, *config.fixtures().values(), *named, *environments}
    places.update(path.parent for path in traced)
    outermost = [place for place in places if not any(other in place.parents for other in places if other.is_dir())]
    files = list(islice((file for place in (*outermost, *environments) for file in _files(place)), MAX_FILES + 1))
    files += (path for path in places if path.is_file())
    if len(files) > MAX_FILES:
        return None
    return {
        str(file): (stat.st_size, stat.st_mtime_ns) for file in files if file != config.path and (stat := _stat(file))
    }


def _files(place: Path) -> Iterator[Path]:
    """An environment stands for itself by its folder of packages, which changes with each install."""
    for folder, inner, names in os.walk(place):
        if _is_environment(Path(folder)):
            yield from (*Path(folder).glob("lib/*/site-packages"), *Path(folder).glob("Lib/site-packages"))
            inner.clear()
            continue
        inner[:] = [name for name in inner if not name.startswith(".") and name not in ("__pycache__", "node_modules")]
        inner[:] = [name for name in inner if Path(folder, name) != Path(tempfile.gettempdir())]
        paths = (Path(folder, name) for name in names if not name.endswith(_WRITINGS))
        yield from (path for path in paths if not _is_report_or_baseline(path))


def _is_environment(folder: Path) -> bool:
    return os.path.isfile(folder / "pyvenv.cfg")  # noqa: PTH113 - never raises


def _is_report_or_baseline(path: Path) -> bool:
    try:
        if path.suffix != ".json" or not path.is_file():
            return False
        with path.open("rb") as file:
            return b'"schemaVersion"' in file.read(30)
    except OSError:
        return False


def _stat(path: Path) -> os.stat_result | None:
    try:
        return path.stat()
    except OSError:
        return None
