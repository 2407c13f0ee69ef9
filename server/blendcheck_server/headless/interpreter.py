"""Finds a Python that has Blender as its `bpy` package. Each wheel is built for one Python, and none for the newest."""

import functools
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from filelock import FileLock

VARIABLE = "BLENDCHECK_SERVER_PYTHON"
BLENDER, PYTHON = "5.2", "3.13"


@functools.cache
def python_with_bpy() -> str:
    """The one that the user names, else this one, else one that is fetched on first use."""
    if named := os.environ.get(VARIABLE):
        if not Path(named).is_file():
            raise ValueError(f"{VARIABLE} names {named}, which is no file")
        return named
    if find_spec("bpy"):
        return sys.executable
    try:
        return str(_fetched(Path.home() / ".blendcheck-server" / f"blender-{BLENDER}"))
    except (OSError, subprocess.CalledProcessError) as error:
        raise ValueError(f"cannot fetch Blender: {error}\nName a Python in {VARIABLE}, or use --connect.") from None


def _fetched(folder: Path) -> Path:
    from uv import find_uv_bin

    venv, whole = folder / "venv", folder / "whole"
    python = venv / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    folder.parent.mkdir(mode=0o700, exist_ok=True)
    with FileLock(folder / "lock"):
        if not (whole.exists() and python.exists()):
            print(f"blendcheck-server: fetching Blender {BLENDER} into {folder}, once (about 1 GB)", file=sys.stderr)
            whole.unlink(missing_ok=True)
            env = os.environ | {"PYENV_VERSION": PYTHON}  # pyenv hides the versions that are not selected.
            for arguments in (
                ["venv", "--clear", "--no-project", f"--python={PYTHON}", str(venv)],
                [
                    "pip",
                    "install",
                    "--only-binary=:all:",
                    "--compile-bytecode",
                    f"--python={python}",
                    f"bpy=={BLENDER}.*",
                ],
            ):
                # Standard input and output belong to the MCP client.
                subprocess.run(
                    [find_uv_bin(), *arguments], cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=2, check=True
                )
            whole.touch()
    return python
