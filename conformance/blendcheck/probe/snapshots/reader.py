"""Reads any struct, by a plan that is made once per type from RNA."""

import keyword
import os
import warnings
from collections import OrderedDict
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple

from blendcheck.probe.snapshots import refs, rules, stored
from blendcheck.probe.snapshots.bulk import ColumnReader
from blendcheck.probe.snapshots.values import Channel, Exact, Layout, Namesake, Record, Table

Read = Callable[[Any], Any]

_LEFT_OUT = frozenset().union(*rules.LEFT_OUT.values())
_LONG = 12  # from this many items on, reading by column is faster


class Step(NamedTuple):
    """How one value is read: `code` is an expression of the `struct`, in which `{}` stands for `helper`."""

    label: str
    code: str
    helper: Read | None = None
    context: bool = False


class Special(NamedTuple):
    read: Read
    label: str | None
    context: bool


_specials: dict[str, dict[str, Special]] = {}


def special(*entries: str, label: str | None = None, context: bool = False) -> Callable[[Read], Read]:
    """Read each `Type.property` with this function of the struct. With a label, RNA need not have the property."""

    def register(read: Read) -> Read:
        for entry in entries:
            owner, name = entry.split(".")
            _specials.setdefault(owner, {})[name] = Special(read, label, context)
        return read

    return register


class Plan:
    """Compiles the reading of one type into one expression. Only Blender's own property names go into it."""

    def __init__(self, struct: Any, only: Container[str] | None = None) -> None:
        rna = struct.bl_rna
        self._class = type(struct)
        self._owners = (*refs.lineage(rna), "*")
        specials = {name: how for owner in self._owners for name, how in _specials.get(owner, {}).items()}
        props = [
            prop
            for prop in rna.properties
            if (only is None or prop.identifier in only) and prop.identifier not in specials and self._is_state(prop)
        ]
        steps = [step for prop in props for step in self._steps(prop)]
        for name, how in specials.items():
            if how.label is not None or name in rna.properties:
                steps.append(Step(f".{name}" if how.label is None else how.label, "{}(struct)", how.read, how.context))
        if read_stored := stored.reader(struct):
            steps.append(Step("", "{}(struct)", read_stored))

        context = frozenset(step.label for step in steps if step.context)
        self.layout = Layout(rna.identifier, self._owners[-2], tuple(step.label for step in steps), context)
        self.key = _key(rna, self._owners)
        self.read = _compile(self.layout, steps)
        is_flat = not rna.base and self.key is None and len(steps) == len(props) and all(map(_fits_column, props))
        self.columns = [ColumnReader(prop) for prop in props] if is_flat else None

    def _lists(self, entries: frozenset[str], prop: Any) -> bool:
        return prop.identifier in _names(entries, self._owners)

    def _is_stored(self, prop: Any) -> bool:
        """Whether `stored` reads it. Blender adds many of its own node settings at run time too."""
        if not prop.is_runtime or "Node" not in self._owners:
            return bool(prop.is_runtime)
        namespaces = [vars(base) for base in self._class.__mro__]
        return any(prop.identifier in {*names, *names.get("__annotations__", ())} for names in namespaces)

    def _is_state(self, prop: Any) -> bool:
        """The registered properties, `bl_...`, describe a class and not the scene."""
        if prop.is_registered or self._is_stored(prop) or self._lists(_LEFT_OUT, prop):
            return False
        return (
            not prop.is_readonly or prop.type in ("POINTER", "COLLECTION") or self._lists(rules.READ_ONLY_STATE, prop)
        )

    def _steps(self, prop: Any) -> Iterator[Step]:
        name, context = prop.identifier, self._lists(rules.CONTEXT, prop)
        value = f"getattr(struct, {name!r})" if keyword.iskeyword(name) else f"struct.{name}"
        if prop.type == "POINTER":
            yield Step(f".{name}", f"None if (value := {value}) is None else {{}}(value)", self._pointer(prop), context)
        elif prop.type == "COLLECTION":
            yield Step(f".{name}", f"{{}}(value) if (value := {value}) else None", self._collection(prop), context)
            yield from _own_properties(prop)
        elif not getattr(prop, "is_array", False):
            yield Step(f".{name}", value, None, context)
        elif prop.array_dimensions[1]:
            yield Step(f".{name}", f"{{}}({value})", _matrix, context)
        else:
            yield Step(f".{name}", f"{value}[:]", None, context)

    def _pointer(self, prop: Any) -> Read:
        if "ID" in refs.lineage(prop.fixed_type):
            return _embedded if prop.is_readonly and prop.identifier in ("node_tree", "collection") else refs.datablock
        is_owned = (prop.is_readonly or self._lists(rules.OWNED, prop)) and not self._lists(rules.NAMED, prop)
        return record if is_owned else refs.part

    def _collection(self, prop: Any) -> Read:
        if "ID" in refs.lineage(prop.fixed_type):
            return lambda items: [refs.datablock(item) for item in items]
        if self._lists(rules.NAMED, prop):
            return lambda items: [refs.part(item) for item in items]
        return unordered if self._lists(rules.UNORDERED, prop) else ordered


def _compile(layout: Layout, steps: list[Step]) -> Callable[[Any], Record]:
    scope: dict[str, Any] = {f"helper{index}": step.helper for index, step in enumerate(steps)}
    codes = [step.code.format(f"helper{index}") for index, step in enumerate(steps)]

    def one_by_one(struct: Any) -> Iterator[Any]:
        """Old files hold text that is not UTF-8."""
        for code in codes:
            try:
                yield eval(code, scope, {"struct": struct})
            except UnicodeDecodeError as error:
                yield Exact("bytes", error.object)

    scope |= {"layout": layout, "one_by_one": one_by_one}
    source = f"""def read(struct):
        try:
            return (layout, {", ".join(codes)})
        except UnicodeDecodeError:
            return (layout, *one_by_one(struct))"""
    exec(compile(source, f"<plan for {layout.name}>", "exec"), scope)
    read: Callable[[Any], Record] = scope["read"]
    return read


@cache
def _names(entries: frozenset[str], owners: tuple[str, ...]) -> frozenset[str]:
    if len(owners) > 1:
        return _names(entries, owners[:1]) | _names(entries, owners[1:])
    prefix = f"{owners[0]}."
    return frozenset(entry.removeprefix(prefix) for entry in entries if entry.startswith(prefix))


def _own_properties(collection: Any) -> Iterator[Step]:
    """What a collection holds besides its items, such as `vertex_groups.active_index`."""
    if not collection.srna or collection.identifier in ("modifiers", "constraints", "slots", "nla_tracks"):
        return  # the items of these tell which is active
    props = collection.srna.properties
    for name, prop in props.items():
        if name not in rules.COLLECTION_ALIASES and f"{name}_index" not in props and prop.type != "COLLECTION":
            path, helper = f".{collection.identifier}.{name}", refs.part if prop.type == "POINTER" else None
            yield Step(
                path, f"{{}}(struct{path})" if helper else f"struct{path}", helper, name not in rules.COLLECTION_DATA
            )


def _key(rna: Any, owners: tuple[str, ...]) -> Read | None:
    """What an item is known by in its collection, if not by its position."""
    if "FCurve" in owners:
        return lambda curve: Channel(curve.data_path, curve.array_index)
    if "NodeSocket" in owners or "ActionSlot" in owners:
        return attrgetter("identifier")
    return attrgetter(rna.name_property.identifier) if rna.name_property else None


def _fits_column(prop: Any) -> bool:
    if prop.type == "ENUM":
        return not prop.is_enum_flag and len(prop.enum_items_static) > 1
    return prop.type in ("BOOLEAN", "INT", "FLOAT") and prop.is_array == (prop.array_length > 0)


def _matrix(value: Any) -> tuple[float, ...]:
    return tuple(chain.from_iterable([row[:] for row in value]))


def _embedded(block: Any) -> Any:
    return record(block) if block.is_embedded_data else refs.datablock(block)


_plans: dict[type, Plan] = {}
_plans_by_name: dict[str, Plan] = {}


def plan(struct: Any) -> Plan:
    found = _plans.get(type(struct))
    if found is None:
        # Blender remakes some classes on every load, and records are equal only if their layouts are.
        name = struct.bl_rna.identifier
        found = _plans[type(struct)] = _plans_by_name[name] = _plans_by_name.get(name) or Plan(struct)
    return found


def record(struct: Any) -> Record:
    return (_plans.get(type(struct)) or plan(struct)).read(struct)


def ordered(items: Any, container: type[dict[Any, Record]] = OrderedDict) -> Any:
    length = len(items)
    if length >= _LONG and (first := next(iter(items))) is not None and (how := plan(first)).columns:
        return Table(how.layout, length, tuple(reader.column(items, length) for reader in how.columns))
    listed = items.values()
    for first in listed:
        if first is not None:
            break
    else:
        return None
    how = plan(first)
    if how.columns:  # the items are all of one type
        return list(map(how.read, listed))
    if how.key is None:
        return [None if item is None else record(item) for item in listed]
    found = container()
    repeats: dict[Any, int] = {}
    for index, item in enumerate(listed):
        if item is not None:
            try:
                key = how.key(item)
            except UnicodeDecodeError:
                key = None
            if not key or key in found:
                repeats[key] = repeats.get(key, 0) + 1
                key = Namesake(key, repeats[key], index)
            found[key] = record(item)
    return found


def unordered(items: Any) -> Any:
    return ordered(items, dict)


@contextmanager
def hushed() -> Iterator[None]:
    """Blender warns on each read of a deprecated property, and logs each read of an enum that it has left unset."""
    stdout, null = os.dup(1), os.open(os.devnull, os.O_WRONLY)
    try:
        os.dup2(null, 1)
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            yield
    finally:
        os.dup2(stdout, 1)
        os.close(stdout)
        os.close(null)
