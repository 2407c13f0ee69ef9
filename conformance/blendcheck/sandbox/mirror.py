"""Keeps a copy of a project up to date, so that a build writes into the copy and not into the user's folder."""

import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from blendcheck.model.errors import CannotRun
from blendcheck.sandbox import cache

MAX_FILES = 50_000
MAX_BYTES = 2 * 2**30
LEFT_OUT = {"node_modules", "__pycache__", "site-packages"}

Listing = dict[str, list[int]]  # each file's size and time of change, by its path in the project


def own_files(root: Path) -> Iterator[Path]:
    """A project's files, without hidden folders, environments, and the `.env` files that hold its secrets."""
    kept = cache.folder()
    for folder, inner, names in os.walk(root):
        inner[:] = sorted(
            name
            for name in inner
            if not (name in LEFT_OUT or name.startswith(".") or Path(folder, name) == kept)
            and not os.path.exists(Path(folder, name, "pyvenv.cfg"))  # noqa: PTH110
        )
        paths = (Path(folder, name) for name in sorted(names) if name.split(".")[:2] != ["", "env"])
        yield from filter(os.path.isfile, paths)


def refresh(source: Path, copy: Path) -> Listing:
    """Copy what has changed, and remove what has gone. What a build has added stays."""
    record = copy.with_suffix(".json")
    try:
        before: Listing = json.loads(record.read_bytes())
    except (OSError, ValueError):
        before = {}
    try:
        now = _listing(source)
        for name in before.keys() - now.keys():
            (copy / name).unlink(missing_ok=True)
        for name in (name for name in now if now[name] != before.get(name)):
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            (copy / name).unlink(missing_ok=True)  # It may be read-only, or a link that a build has made.
            shutil.copy(source / name, copy / name)
        record.write_text(json.dumps(now))
    except OSError as error:
        raise CannotRun(f"cannot copy {source} to build it: {error}") from None
    return now


def _listing(source: Path) -> Listing:
    listing: Listing = {}
    size = 0
    for path in own_files(source):
        status = path.stat()
        listing[path.relative_to(source).as_posix()] = [status.st_size, status.st_mtime_ns]
        size += status.st_size
        if len(listing) > MAX_FILES or size > MAX_BYTES:
            raise CannotRun(
                f"{source} is past the limit of {MAX_FILES:,} files or {MAX_BYTES // 2**30} GiB for a project that is "
                "copied to be built. Install the server yourself, and name its program in `command`."
            )
    return listing
