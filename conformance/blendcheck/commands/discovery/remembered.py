"""The config of a folder that has none. It is kept in the cache, and confirmed again when the sources change."""

import sys
from contextlib import suppress
from pathlib import Path

from blendcheck.commands.discovery.draft import as_toml
from blendcheck.model.config import WORKED_OUT_NAME, Config, NoConfig, find, load
from blendcheck.model.text import printable
from blendcheck.reports.output import write_text
from blendcheck.sandbox import blenders, cache
from blendcheck.sandbox.environments import read_table


def find_or_work_out(file: Path | None, blender_version: str | None = None, *, is_allowed: bool = False) -> Config:
    with suppress(NoConfig):
        return find(file)
    return config_for(Path.cwd(), blender_version, is_allowed=is_allowed)


def config_for(root: Path, blender_version: str | None, *, is_allowed: bool) -> Config:
    from blendcheck.commands.discovery.search import Search  # It imports much that a run with a config loads later.

    search = Search(root, blender_version)
    with cache.entry("configs", str(root), blenders.installed()) as entry:
        path, recipe = entry.path / WORKED_OUT_NAME, cache.digest(search.sources)
        draft = read_table(path)
        draft.pop("folder", None)
        if not (draft and entry.is_made_from(recipe)):
            print("There is no config, so one is being worked out.", file=sys.stderr)
            draft = search.run(is_allowed=is_allowed, earlier=draft)
            with entry.making(recipe):
                write_text(path, as_toml({"folder": str(root), **draft}))
    shown = "".join(f"  {printable(line)}\n" for line in as_toml(draft).splitlines() if line)
    print(f"Using this config, which `blendcheck init` would write:\n{shown}", file=sys.stderr)
    return load(path)
