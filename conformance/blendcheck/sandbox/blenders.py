"""Finds a Python that has a given Blender as its `bpy` package, and fetches both if need be."""

import argparse
import importlib.util
import sys
from pathlib import Path

from blendcheck.model.errors import CannotRun
from blendcheck.sandbox import cache
from blendcheck.sandbox.installers import announce, make_venv, python_in, run_uv

DEFAULT = "5.2"  # the newest long-term release
# Each wheel is built for one Python. These are the first Blenders that need each.
PYTHONS = {(4, 5): "3.11", (5, 1): "3.13"}
OTHER_WAYS = (
    "Wheels exist for x86-64 Linux, Windows and Apple silicon. To use a Blender of your own, set `executable` or "
    "`python` under [blender] (--blender or --python for diff and snapshot)."
)


def version_argument(text: str) -> str:
    """The type of a --blender-version option."""
    from blendcheck.model.config import blender_version

    try:
        return blender_version(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def numbers(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in version.split(".") if part.isdigit())


def installed() -> str | None:
    """The version of the bpy beside blendcheck."""
    from importlib import metadata

    return next((found.version for found in metadata.distributions(name="bpy")), None)


def python_with(version: str | None) -> str:
    """`version` is such as "4.5" or "4.5.3". Without one, any Blender that is installed will do."""
    if version is None and importlib.util.find_spec("bpy"):
        return sys.executable
    version = version or DEFAULT
    wanted = numbers(version)
    if numbers(installed() or "")[: len(wanted)] == wanted:
        return sys.executable
    if wanted < min(PYTHONS):
        raise CannotRun(f"Blender {version} is too old: use 4.5 or later")
    with cache.entry("blenders", version) as entry:
        venv = entry.path / "venv"
        if not (entry.is_made_from(version) and python_in(venv).exists()):
            with entry.making(version):
                _fetch(version, venv)
        return str(python_in(venv))


def _fetch(version: str, venv: Path) -> None:
    needed = PYTHONS[max(first for first in PYTHONS if first <= numbers(version))]
    announce(f"Fetching Blender {version} and Python {needed}, once (about 1 GB, kept in {cache.folder()})")
    try:
        python = make_venv(venv, needed)
        flags = ("--only-binary=:all:", "--compile-bytecode", f"--python={python}")
        run_uv(f"fetch Blender {version}", "pip", "install", *flags, f"bpy=={version}.*")
    except CannotRun as error:
        raise CannotRun(f"{error}\n{OTHER_WAYS}") from None
