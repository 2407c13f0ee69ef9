"""Finds each place in the open file that holds a path."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import bpy

# The built-in lists whose items can hold a path. To walk every list would mean to visit every vertex.
LISTS = {
    *("modifiers", "particle_systems", "point_caches", "canvas_surfaces", "bakes", "packed_files"),
    *("nodes", "inputs", "items_tree", "strips_all", "shader_effects", "bones", "view_layers"),
}
PATH_NAMES = ("filepath", "directory")  # Not every path is marked as one.


class Key(NamedTuple):
    """A step to a custom property."""

    name: str


Route = tuple[str | int | Key, ...]  # the attributes, indices and keys that lead from a datablock to a value


class _Plan(NamedTuple):
    paths: list[str]
    texts: list[str]  # strings that may be paths, as a custom property may
    pointers: list[str]
    lists: list[str]


def follow(value: Any, route: Route) -> Any:
    for step in route:
        value = getattr(value, step) if isinstance(step, str) else value[step.name if isinstance(step, Key) else step]
    return value


def store(block: Any, route: Route, path: str) -> None:
    owner, last = follow(block, route[:-1]), route[-1]
    if isinstance(last, Key):
        owner[last.name] = path
    else:
        setattr(owner, str(last), path)


class Finder:
    def __init__(self) -> None:
        self._plans: dict[type, _Plan] = {}
        self._seen: set[tuple[type, int]] = set()

    def routes(self, struct: Any, route: Route = ()) -> Iterator[Route]:
        """The routes to the paths in a datablock or a part of one."""
        identity = type(struct), struct.as_pointer()
        if identity in self._seen:
            return
        self._seen.add(identity)
        plan = self._plan(struct)
        is_addons = isinstance(struct, bpy.types.PropertyGroup)
        for name in plan.paths:
            if getattr(struct, name) not in ("", "<builtin>") and (not is_addons or struct.is_property_set(name)):
                yield (*route, name)
        yield from ((*route, name) for name in plan.texts if _looks_like_a_path(getattr(struct, name)))
        if not is_addons:
            yield from _custom_routes(struct, route)
        for name in plan.pointers:
            # To read an add-on's group would create it.
            if not struct.bl_rna.properties[name].is_runtime or struct.is_property_set(name):
                part = getattr(struct, name)
                if part is not None and _belongs_to(part, struct):
                    yield from self.routes(part, (*route, name))
        for name in plan.lists:
            for index, item in enumerate(getattr(struct, name)):
                yield from self.routes(item, (*route, name, index))

    def _plan(self, struct: Any) -> _Plan:
        if type(struct) not in self._plans:
            plan = self._plans[type(struct)] = _Plan([], [], [], [])
            for prop in struct.bl_rna.properties:
                name = prop.identifier
                if prop.type == "STRING" and not prop.is_readonly:
                    if prop.subtype in ("FILE_PATH", "DIR_PATH") or name in PATH_NAMES:
                        plan.paths.append(name)
                    elif (prop.is_runtime and name != "name") or name in ("default_value", "string", "value"):
                        plan.texts.append(name)
                elif prop.type == "POINTER" and name not in ("rna_type", "original"):
                    plan.pointers.append(name)
                elif prop.type == "COLLECTION" and (name in LISTS or prop.is_runtime):
                    plan.lists.append(name)
            if "filepath_raw" in plan.paths:  # It is an image's `filepath`, and setting it does not reload the image.
                plan.paths.remove("filepath")
        return self._plans[type(struct)]


def _belongs_to(part: Any, struct: Any) -> bool:
    if isinstance(part, bpy.types.ID):
        return bool(part.is_embedded_data)
    return bool(part.id_data == struct.id_data)


def _custom_routes(group: Any, route: Route) -> Iterator[Route]:
    try:
        items = group.items()
    except TypeError:  # This kind of struct takes no custom properties.
        return
    for key, value in items:
        if isinstance(value, str) and _looks_like_a_path(value):
            yield (*route, Key(key))
        elif hasattr(value, "to_dict"):
            yield from _custom_routes(value, (*route, Key(key)))


def _looks_like_a_path(text: Any) -> bool:
    """Whether it starts at the .blend file, or in a folder of this machine."""
    if not isinstance(text, str) or "\n" in text:
        return False
    path = Path(text)
    try:
        return text.startswith("//..") or (
            path.is_absolute() and len(path.parts) > 1 and Path(*path.parts[:2]).exists()
        )
    except OSError:
        return False
