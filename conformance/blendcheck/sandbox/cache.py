"""The user's cache folder, in which what has been fetched or built is kept between runs."""

import hashlib
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from blendcheck.model.errors import CannotRun
from blendcheck.sandbox import reaper

VARIABLE = "BLENDCHECK_CACHE"
KEPT_SECONDS = 30 * 86_400
STAMP = "made-from"


def folder() -> Path:
    import platformdirs

    return Path(os.environ.get(VARIABLE) or platformdirs.user_cache_path("blendcheck", appauthor=False)).resolve()


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()[:16]


class Entry:
    """One folder of the cache. Its stamp says what it was made from, so a half-made one has none."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def is_made_from(self, recipe: str) -> bool:
        return (self.path / STAMP).is_file() and (self.path / STAMP).read_text() == recipe

    @contextmanager
    def making(self, recipe: str) -> Iterator[None]:
        (self.path / STAMP).unlink(missing_ok=True)
        yield
        (self.path / STAMP).write_text(recipe)


@contextmanager
def entry(kind: str, *key: object) -> Iterator[Entry]:
    """The folder for `key`, which no other run can make or change meanwhile."""
    from filelock import FileLock

    path = folder() / kind / digest(*key)
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        os.utime(path)
    except OSError as error:
        raise CannotRun(f"cannot write the cache {path}: {error.strerror}. {VARIABLE} names another folder.") from None
    _drop_unused(path.parent)
    with FileLock(path / "lock"):
        yield Entry(path)


def _drop_unused(parent: Path) -> None:
    for path in parent.glob("[0-9a-f]" * len(digest())):
        with suppress(OSError):  # Another run has just removed it.
            if (path / STAMP).is_file() and path.stat().st_mtime < time.time() - KEPT_SECONDS:
                (path / STAMP).unlink()
                reaper.remove(str(path))
