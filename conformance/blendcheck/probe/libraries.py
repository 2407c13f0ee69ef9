"""Decides which packages the add-on can import: Blender's own and those it asked for, but not blendcheck's."""

import functools
import importlib.metadata
import re
import site
import sys
from importlib.machinery import ModuleSpec
from pathlib import Path
from pkgutil import get_importer
from types import ModuleType
from typing import Any


class _OnlyBlenders:
    """Stands in for the finder of a folder that holds blendcheck's dependencies beside Blender's."""

    def __init__(self, finder: Any) -> None:
        self._finder = finder

    def find_spec(self, name: str, target: ModuleType | None = None) -> ModuleSpec | None:
        spec = self._finder.find_spec(name, target)
        return spec if spec and name in _blenders_modules() else None

    def invalidate_caches(self) -> None:
        self._finder.invalidate_caches()


def hide_the_harness() -> None:
    for folder in {*site.getsitepackages(), site.getusersitepackages()} & set(sys.path):
        if finder := get_importer(folder):
            sys.path_importer_cache[folder] = _OnlyBlenders(finder)


def add(folder: str) -> None:
    """The folder comes last, because Blender works only with its own numpy."""
    site.addsitedir(folder)


@functools.cache
def _blenders_modules() -> set[str]:
    """The top-level modules of bpy and of all that it depends on."""
    modules, names = {"bpy"}, ["bpy"]
    for name in names:
        for package in importlib.metadata.distributions(name=name):
            needs = (re.split(r"[^\w.-]", line)[0] for line in package.requires or () if "extra" not in line)
            names += [need for need in needs if need not in names]
            if name != "bpy":
                tops = set(re.findall(r"(?m)^[^/,]+", package.read_text("RECORD") or ""))
                modules.update(Path(top).name.partition(".")[0] for top in tops)
    return modules
