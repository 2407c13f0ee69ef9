"""Goldens on disk: one syrupy file for each tool, with an entry for each case."""

from pathlib import Path
from urllib.parse import quote

from syrupy.data import Snapshot, SnapshotCollection
from syrupy.extensions.amber import AmberDataSerializer

from blendcheck.model.errors import CannotRun


def path_of(folder: Path, tool: str) -> Path:
    return folder / f"{quote(tool, safe='')}.ambr"


def read(path: Path, case: str) -> str | None:
    if not path.exists():
        return None
    try:
        collection = AmberDataSerializer.read_file(str(path))
    except Exception as error:
        raise CannotRun(f"cannot read the golden {path}: {error}") from error
    if not collection.has_snapshots:
        raise CannotRun(f"{path} holds no golden that syrupy can read; delete it and run with --update-snapshots")
    golden = collection.get(case)
    return None if golden is None else str(golden.data)


def write(path: Path, case: str, text: str) -> None:
    """Set one entry. The file's other entries, and the folder's other files, stay."""
    collection = SnapshotCollection(location=str(path))
    collection.add(Snapshot(name=case, data=text))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        AmberDataSerializer.write_file(collection, merge=True)
    except OSError as error:
        raise CannotRun(f"cannot write the golden {path}: {error.strerror}") from error
