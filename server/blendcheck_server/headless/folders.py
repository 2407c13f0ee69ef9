"""Where journals are kept, and how to tell that the server which kept one has died."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from ..addon import wire

PREFIX = ".blendcheck-journal-"


class JournalFolder:
    """The front and its worker each hold a lock in the folder. The system frees a lock when its process dies."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.front_lock = FileLock(path / "front.lock", thread_local=False)
        self.worker_lock = FileLock(path / "worker.lock")
        self._session = path / "session.json"

    @classmethod
    def create(cls, file: Path | None) -> "JournalFolder":
        """Make and lock a folder in the first place that can be written."""
        problems = []
        for place in _places(file):
            try:
                place.mkdir(mode=0o700, exist_ok=True)
                folder = cls(Path(tempfile.mkdtemp(prefix=PREFIX, dir=place)).resolve())
                folder._claim(file)
            except OSError as error:
                problems.append(f"{place} ({error.strerror})")
            else:
                return folder
        raise ValueError(f"cannot keep a journal of unsaved work in {' or in '.join(problems)}")

    @classmethod
    def abandoned(cls, file: Path | None) -> Iterator["JournalFolder"]:
        """Lock and yield each folder whose front and worker have both died."""
        for session in [found for place in _places(file) for found in place.glob(f"{PREFIX}*/session.json")]:
            folder = cls(session.parent.resolve())
            with suppress(OSError):  # A lock that is held raises this too.
                with folder.worker_lock.acquire(blocking=False):
                    folder.front_lock.acquire(blocking=False)
                yield folder

    def session(self) -> tuple[str | None, Path]:
        """The file that the server opened, and its working folder."""
        file, working_folder = json.loads(self._session.read_bytes())
        return file, Path(working_folder)

    def logs(self) -> list[Path]:
        """The logs, oldest first. A folder without any holds no work."""
        return sorted(self.path.glob("*.log"), key=lambda log: int(log.stem))

    def remove(self) -> None:
        # The logs go first, so that a kill at this moment cannot leave one without its checkpoint.
        for log in self.logs():
            log.unlink(missing_ok=True)
        self.front_lock.release()
        self.worker_lock.release()
        shutil.rmtree(self.path, ignore_errors=True)

    def _claim(self, file: Path | None) -> None:
        """Other servers look only at folders with a session file, so the lock is taken before that is written."""
        try:
            self.front_lock.acquire()
            self._session.write_text(json.dumps([file and str(file), str(Path.cwd())]))
        except OSError:
            self.remove()
            raise


def _places(file: Path | None) -> list[Path]:
    """The temp folder is not one of them, because many systems empty it when they start."""
    return [wire.user_folder(), file.parent if file else Path.cwd()]
