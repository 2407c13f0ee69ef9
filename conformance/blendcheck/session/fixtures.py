"""Makes the copy of a fixture that is safe to open."""

import os
from contextlib import suppress
from pathlib import Path

from blendcheck.model.errors import CannotRun
from blendcheck.model.requests.paths import Confine
from blendcheck.session.blender import Blender
from blendcheck.session.files import Files

MAX_LINKED_BYTES = 8 * 2**30


def confined_copy(source: Path, blender: Blender, files: Files) -> Path:
    """A copy of a fixture. Whenever `blender` opens it, all its paths lead to copies in the scratch folder.

    The first call for a fixture opens it, to find those paths.
    """
    copy = files.copy(source)
    while copy not in files.confined:
        request = Confine(copy=str(copy), source=os.path.abspath(source), folder=str(files.mirror))  # noqa: PTH100
        links = blender.ask(request)
        lacking = [link for link in links if os.path.isfile(link["source"]) and not os.path.exists(link["copy"])]  # noqa: PTH110, PTH113 - these never raise
        if sum(Path(name).stat().st_size for name in {link["source"] for link in lacking}) > MAX_LINKED_BYTES:
            raise CannotRun(f"the files that it uses are larger than the limit of {MAX_LINKED_BYTES // 2**30} GiB")
        for link in lacking:
            files.copy(Path(link["source"]), Path(link["copy"]))
        for link in links:
            with suppress(OSError):  # Such a path could not be written to in the user's folders either.
                Path(link["copy"]).parent.mkdir(parents=True, exist_ok=True)
        if not any(link["isLibrary"] for link in lacking):  # What a library holds is seen only once it loads.
            files.confined.add(copy)
    return copy
