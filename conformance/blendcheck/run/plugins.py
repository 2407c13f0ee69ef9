"""Loads the files that a config names as `plugins`, which register checks of their own."""

import importlib
import runpy

from blendcheck.model.config import Config
from blendcheck.model.errors import CannotRun
from blendcheck.model.text import printable


def load_plugins(config: Config) -> None:
    for name in config.plugins:
        try:
            if name.endswith(".py"):
                runpy.run_path(str(config.resolve(name)))
            else:
                importlib.import_module(name)
        except Exception as error:
            problem = f"{config.path}: plugins: cannot load {name}: {type(error).__name__}: {error}"
            raise CannotRun(printable(problem)) from None
