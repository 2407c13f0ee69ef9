"""The Pythons that have Blender. Where bpy has no wheel for the one that runs the tests, they are made once."""

import functools
import importlib.util
import sys
from pathlib import Path

from blendcheck.sandbox import blenders, cache, installers

ROOT = Path(__file__).resolve().parents[1]


@functools.cache
def bare_python():
    """It has bpy, and perhaps nothing else."""
    return blenders.python_with(None)


@functools.cache
def project_python():
    """It has bpy, pytest and this checkout."""
    if importlib.util.find_spec("bpy"):
        return sys.executable
    recipe = cache.digest(bare_python(), (ROOT / "pyproject.toml").read_bytes())
    with cache.entry("tests", ROOT) as entry:
        python = installers.python_in(entry.path / "venv")
        if not entry.is_made_from(recipe):
            with entry.making(recipe):
                installers.make_venv(entry.path / "venv", bare_python())
                wanted = ("--editable", ROOT, f"bpy=={blenders.DEFAULT}.*")
                installers.run_uv("install bpy", "pip", "install", "--compile-bytecode", f"--python={python}", *wanted)
    return str(python)


def share_blenders_with(other_cache):
    """Spare a test that has a cache of its own the fetching of Blender."""
    if bare_python() != sys.executable:
        other_cache.mkdir(exist_ok=True)
        (other_cache / "blenders").symlink_to(cache.folder() / "blenders", target_is_directory=True)
