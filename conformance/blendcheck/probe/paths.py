"""Leads every path that a fixture holds into the scratch folder, each time that the fixture is opened.

The copy is not saved with the new paths, because saving would drop its unused data.
"""

import glob
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import bpy

from blendcheck.model.errors import CannotRun
from blendcheck.model.requests import answers
from blendcheck.model.requests import paths as requests
from blendcheck.probe import path_holders
from blendcheck.probe.path_holders import Route

OUTSIDE = "external"  # the folder beside a fixture's copy that stands in for the rest of the disk


class _Edit(NamedTuple):
    kind: str  # the list in bpy.data
    name: tuple[str, str | None]  # of the datablock and of its library
    route: Route
    old: str
    new: str


class _Place(NamedTuple):
    source: Path
    copy: Path


class _Fixture:
    def __init__(self, place: _Place, folder: Path) -> None:
        self.place, self.folder = place, folder
        self.edits: list[_Edit] | None = None
        self.links: list[requests.Link] = []


_fixtures: dict[Path, _Fixture] = {}


@answers(requests.Confine)
def confine(copy: str, source: str, folder: str) -> list[requests.Link]:
    fixture = _fixtures[Path(copy)] = _Fixture(_Place(Path(source), Path(copy)), Path(folder))
    if _after_load not in bpy.app.handlers.load_post:  # It goes before the add-on's, which may use the paths.
        bpy.app.handlers.load_post.insert(0, bpy.app.handlers.persistent(_after_load))
    try:
        bpy.ops.wm.open_mainfile(filepath=copy, load_ui=False, use_scripts=False)
    except RuntimeError as error:
        raise CannotRun(str(error).strip()) from error
    if fixture.edits is None:  # Blender only prints what a handler raises. Here it reaches the harness.
        fixture.edits = _survey(fixture)
    for path in bpy.utils.blend_paths(absolute=True):
        if Path(path).is_absolute() and not _folded(path).is_relative_to(folder):
            raise CannotRun(f"it holds the path {path}, which cannot be led into the scratch folder")
    return fixture.links


def _after_load(*_: Any) -> None:
    fixture = _fixtures.get(Path(bpy.data.filepath))
    if fixture and fixture.edits is None:
        fixture.edits = _survey(fixture)
    elif fixture and fixture.edits:
        blocks = {kind: _by_name(kind) for kind in {edit.kind for edit in fixture.edits}}
        for edit in fixture.edits:
            with suppress(LookupError, AttributeError):  # A tool may have saved another scene over the copy.
                if path_holders.follow(block := blocks[edit.kind][edit.name], edit.route) == edit.old:
                    path_holders.store(block, edit.route, edit.new)


def _by_name(kind: str) -> dict[tuple[str, str | None], Any]:
    return {(block.name, block.library and block.library.name): block for block in getattr(bpy.data, kind)}


def _survey(fixture: _Fixture) -> list[_Edit]:
    """Find the paths and change those that lead outside. Libraries go first: linked data starts its paths at them."""
    finder, edits = path_holders.Finder(), []
    libraries: dict[str, _Place] = {}
    kinds = [prop.identifier for prop in bpy.data.bl_rna.properties if prop.type == "COLLECTION"]
    for kind in sorted(set(kinds) - {"all_ids"}, key=lambda kind: (kind != "libraries", kind)):
        for name, block in _by_name(kind).items():
            library = name[1] if kind != "libraries" else None
            for route in list(finder.routes(block)):
                old = path_holders.follow(block, route)
                place, new = _lead_inside(old, libraries[library] if library else fixture.place, fixture)
                if new != old:
                    path_holders.store(block, route, new)
                    edits.append(_Edit(kind, name, route, old, new))
                if is_library := kind == "libraries" and route == ("filepath",):
                    libraries[block.name] = place
                fixture.links += [
                    {"source": str(source), "copy": str(copy), "isLibrary": is_library}
                    for source, copy in _files(path_holders.follow(block, route[:-1]), place, old)
                ]
    return edits


def _lead_inside(path: str, owner: _Place, fixture: _Fixture) -> tuple[_Place, str]:
    """Where a path that `owner` holds leads for the user and where it must lead here, and how to write that."""
    plain = path.replace("\\", "/")  # as Blender reads a path from Windows
    if plain.startswith("//") and not path.startswith("\\"):
        source, copy = (_folded(file.parent / plain.lstrip("/")) for file in owner)
        if copy.is_relative_to(fixture.folder):
            return _Place(source, copy), path
        if copy.is_file():  # Blender has written this one itself, from the copy to a library of a library.
            source = copy
    else:
        source = _folded(plain)
        if source.is_relative_to(fixture.folder):
            return _Place(source, source), path
    inner = Path(OUTSIDE, re.sub(r"\W", "", source.drive), *source.parts[1:])
    copy = fixture.place.copy.parent / inner
    # A relative path reads the same in every run, so it can stand in a golden.
    written = f"//{inner.as_posix()}" if owner is fixture.place else str(copy)
    return _Place(source, copy), written + "/" * plain.endswith("/")


def _files(holder: Any, place: _Place, path: str) -> list[_Place]:
    """What a path stands for: itself, and the frames or tiles that go with it."""
    if isinstance(holder, bpy.types.ImageStrip):
        return [_Place(*(folder / Path(frame.filename).name for folder in place)) for frame in holder.elements]
    if path.endswith(("/", "\\")):
        return [_Place(*(folder / "_" for folder in place))]  # No such file is copied, but its folder is made.
    if getattr(holder, "source", None) in ("SEQUENCE", "TILED") or getattr(holder, "is_sequence", False):
        pattern = re.sub(r"<\w+>|\d+(?=\D*$)", "*", glob.escape(place.source.stem)) + glob.escape(place.source.suffix)
        return [place, *(_Place(file, place.copy.with_name(file.name)) for file in place.source.parent.glob(pattern))]
    return [place]


def _folded(path: str | Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 - folds `..` as Blender does, without following links
