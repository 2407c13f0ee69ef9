"""Reads any struct, by a plan that is made once per type from RNA."""

from collections import OrderedDict
from collections.abc import Callable, Iterable
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple

from blendcheck.state import refs, rules, stored
from blendcheck.state.bulk import ColumnReader
from blendcheck.state.values import Channel, Exact, Layout, Record, Table

Read = Callable[[Any], Any]

_LEFT_OUT = frozenset().union(*rules.LEFT_OUT.values())
_PLAIN = ("BOOLEAN", "INT", "FLOAT", "ENUM", "STRING")
_LONG = 12  # from this many items on, reading by column is faster


class Special(NamedTuple):
    """Reads a value that needs more than `getattr`. It replaces the RNA property of its name, if there is one."""

    read: Read
    label: str | None = None
    context: bool = False


SPECIAL: dict[str, dict[str, Special]] = {}


def special(*entries: str, label: str | None = None, context: bool = False) -> Callable[[Read], Read]:
    """Register a function of the struct for each `Type.property`."""

    def register(read: Read) -> Read:
        for entry in entries:
            owner, name = entry.split(".")
            SPECIAL.setdefault(owner, {})[name] = Special(read, label, context)
        return read

    return register


def _getter(names: list[str]) -> Callable[[Any], tuple[Any, ...]]:
    if len(names) > 1:
        return attrgetter(*names)
    return (lambda struct: (getattr(struct, names[0]),)) if names else (lambda struct: ())


class Plan:
    """Sorts a type's properties by how they are read, so that each sort takes one C call."""

    def __init__(self, struct: Any, only: Iterable[str] | None = None) -> None:
        rna = struct.bl_rna
        self.owners = [*refs.lineage(rna), "*"]
        specials = {name: how for owner in reversed(self.owners) for name, how in SPECIAL.get(owner, {}).items()}
        left_out, kept, context = map(self._listed, (_LEFT_OUT, rules.READ_ONLY_STATE, rules.CONTEXT))
        scalars, arrays = [], []
        nested: list[tuple[str, Read]] = []
        extras: list[tuple[str, Read]] = []
        selection = {f".{name}" for name in context}
        for prop in rna.properties:
            name = prop.identifier
            if name in left_out or name in specials or prop.is_runtime or (only is not None and name not in only):
                continue
            if prop.type in _PLAIN:
                if prop.is_readonly and name not in kept:
                    continue
                if not getattr(prop, "is_array", False):
                    scalars.append(name)
                elif prop.array_dimensions[1]:
                    nested.append((name, _matrix))
                else:
                    arrays.append(name)
            elif prop.type == "POINTER":
                nested.append((name, self._pointer(prop)))
            else:
                nested.append((name, self._collection(prop)))
                for label, read, is_context in _own_properties(prop):
                    extras.append((label, read))
                    selection |= {label} if is_context else set()
        for name, how in specials.items():
            if how.label is None and name not in rna.properties:  # not in this Blender
                continue
            label = f".{name}" if how.label is None else how.label
            extras.append((label, how.read))
            selection |= {label} if how.context else set()
        if read_stored := stored.reader(struct):
            extras.append(("", read_stored))

        self.names = [*scalars, *arrays, *(name for name, _ in nested)]
        labels = (*(f".{name}" for name in self.names), *(label for label, _ in extras))
        self.layout = Layout(rna.identifier, self.owners[-2], labels, frozenset(selection))
        self.key = _key(rna, self.owners)
        self.scalars, self.arrays = _getter(scalars), _getter(arrays)
        self.nested, self.converters = _getter([name for name, _ in nested]), [read for _, read in nested]
        self.extras = [read for _, read in extras]
        self.steps: list[Read] = [*[_same] * len(scalars), *[_array] * len(arrays), *self.converters]
        flat = (
            not nested and not extras and self.key is None and all(_fits_column(rna.properties[n]) for n in self.names)
        )
        self.columns = [ColumnReader(rna.properties[name]) for name in self.names] if flat else None

    def read(self, struct: Any) -> Record:
        try:
            values = [self.layout, *self.scalars(struct)]
            for array in self.arrays(struct):
                values.append(array[:])
            for convert, value in zip(self.converters, self.nested(struct)):  # noqa: B905 - `strict` is slow
                values.append(None if value is None else convert(value))
        except UnicodeDecodeError:
            values = [self.layout, *map(_undecodable, [struct] * len(self.names), self.names, self.steps)]
        for read in self.extras:
            values.append(read(struct))
        return tuple(values)

    def _listed(self, entries: frozenset[str]) -> set[str]:
        index = _by_owner(entries)
        return {name for owner in self.owners for name in index.get(owner, ())}

    def _pointer(self, prop: Any) -> Read:
        name = prop.identifier
        if "ID" in refs.lineage(prop.fixed_type):
            return _embedded if prop.is_readonly and name in ("node_tree", "collection") else refs.datablock
        if name in self._listed(rules.NAMED) or not (prop.is_readonly or name in self._listed(rules.OWNED)):
            return refs.part
        return record

    def _collection(self, prop: Any) -> Read:
        if "ID" in refs.lineage(prop.fixed_type):
            return lambda items: [refs.datablock(item) for item in items] or None
        if prop.identifier in self._listed(rules.NAMED):
            return lambda items: [refs.part(item) for item in items] or None
        return unordered if prop.identifier in self._listed(rules.UNORDERED) else ordered


_indexes: dict[frozenset[str], dict[str, list[str]]] = {}


def _by_owner(entries: frozenset[str]) -> dict[str, list[str]]:
    if entries not in _indexes:
        index = _indexes[entries] = {}
        for entry in entries:
            owner, name = entry.split(".")
            index.setdefault(owner, []).append(name)
    return _indexes[entries]


def _own_properties(collection: Any) -> Iterable[tuple[str, Read, bool]]:
    """What a collection holds besides its items, such as `vertex_groups.active_index`."""
    props = {prop.identifier: prop for prop in collection.srna.properties} if collection.srna else {}
    for name, prop in props.items():
        if name in rules.COLLECTION_ALIASES or f"{name}_index" in props or prop.type == "COLLECTION":
            continue
        if collection.identifier in ("modifiers", "constraints", "slots", "nla_tracks"):  # the items tell
            continue
        path = f"{collection.identifier}.{name}"
        get = attrgetter(path)
        read = (lambda struct, get=get: refs.part(get(struct))) if prop.type == "POINTER" else get
        yield f".{path}", read, name not in rules.COLLECTION_DATA


def _key(rna: Any, owners: list[str]) -> Read | None:
    """What an item is known by in its collection, if not by its position."""
    if "FCurve" in owners:
        return lambda curve: Channel(curve.data_path, curve.array_index)
    if "NodeSocket" in owners or "ActionSlot" in owners:
        return attrgetter("identifier")
    return attrgetter(rna.name_property.identifier) if rna.name_property else None


def _fits_column(prop: Any) -> bool:
    if prop.type == "ENUM":
        return not prop.is_enum_flag and len(prop.enum_items_static) > 1
    return bool(prop.type != "STRING" and prop.is_array == (prop.array_length > 0))


def _same(value: Any) -> Any:
    return value


def _array(value: Any) -> Any:
    return value[:]


def _matrix(value: Any) -> tuple[float, ...]:
    return tuple(chain.from_iterable([row[:] for row in value]))


def _undecodable(struct: Any, name: str, convert: Read) -> Any:
    """Old files hold text that is not UTF-8."""
    try:
        value = getattr(struct, name)
    except UnicodeDecodeError as error:
        return Exact("bytes", error.object)
    return None if value is None else convert(value)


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
    if not items:
        return None
    first = next((item for item in items if item is not None), None)
    if first is None:
        return None
    how = plan(first)
    if how.key is None:
        if how.columns is not None and (length := len(items)) >= _LONG:
            return Table(how.layout, length, tuple(reader.column(items, length) for reader in how.columns))
        return [None if item is None else record(item) for item in items]
    found = container()
    for index, item in enumerate(items):
        if item is not None:
            try:
                key = how.key(item)
            except UnicodeDecodeError:
                key = None
            found[key if key and key not in found else index] = record(item)
    return found


def unordered(items: Any) -> Any:
    return ordered(items, dict)
