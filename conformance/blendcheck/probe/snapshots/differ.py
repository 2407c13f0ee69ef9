"""Walks two values side by side and yields their differences."""

from collections import OrderedDict
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any, Literal

from blendcheck.model.change import Change, is_context
from blendcheck.model.text import count
from blendcheck.probe.snapshots import arrays
from blendcheck.probe.snapshots.fresh import fresh
from blendcheck.probe.snapshots.leaves import plain, same
from blendcheck.probe.snapshots.values import (
    Attribute,
    Bulk,
    Channel,
    Geometry,
    Namesake,
    Paths,
    Record,
    Ref,
    Setting,
    Sparse,
    Table,
    fields,
    is_record,
    quote,
)

Changes = Iterator[Change]

_FEW = 4  # this many changed rows of an array are shown one by one
_MANY = 24  # more new or removed rows of a table than this are summed up
_MOST_PAIRS = 2500  # past this, removed and added things are not searched for renames
_KEYS = (".name", ".data_path", ".array_index", ".identifier")  # the path already tells these
_NO_GEOMETRY = Geometry((0, 0, 0), {}, {}, {})


def _changed(path: str, before: Any, after: Any) -> Change:
    return {"op": "changed", "path": path, "before": plain(before), "after": plain(after)}


def _in_context(path: str) -> str:
    return path if path.startswith("context.") else f"context.{path}"


def _subscript(key: Any) -> str:
    if isinstance(key, Namesake):
        return f"[{key.index}]"
    if isinstance(key, Channel):
        return f".find({quote(key.data_path)}, index={key.array_index})"
    return key.subscript if isinstance(key, Ref) else f"[{quote(key) if isinstance(key, str) else key}]"


def key_order(key: Any) -> tuple[Any, ...]:
    return (0, key) if isinstance(key, int) else (1, _subscript(key))


class Differ:
    """Knows what was renamed, so that a pointer that followed its target is no change."""

    def __init__(self) -> None:
        self.renamed: dict[Ref, Ref] = {}

    def follow(self, value: Any) -> Any:
        """What an old name or pointer has become."""
        if type(value) is Ref and (new := self.renamed.get(value._replace(tail=""))):
            return new._replace(tail=value.tail)
        return value

    def twins(self, before: dict[Any, Any], after: dict[Any, Any]) -> dict[Any, Any]:
        """Pairs each removed item with an added one that differs only in name."""
        removed = [key for key, item in before.items() if key not in after and is_record(item)]
        added = [key for key, item in after.items() if key not in before and is_record(item)]
        found: dict[Any, Any] = {}
        for old in removed if len(removed) * len(added) <= _MOST_PAIRS else ():
            for new in added:
                if self.is_rename(before[old], after[new]):
                    found[old] = new
                    added.remove(new)
                    break
        return found

    def is_rename(self, before: Record, after: Record) -> bool:
        is_renamed = False
        for change in self.values("", before, after):
            if change["path"] in (".name", ".data_path"):
                is_renamed = True
            elif change["path"] != ".group" and not is_context(change):  # a curve's group is named after its bone
                return False
        return is_renamed

    def whole(self, op: Literal["added", "removed"], path: str, value: Any) -> Change:
        """Something that only one side has."""
        shown = None if value is True else {"fields": self.details(value)} if is_record(value) else plain(value)
        return {
            "op": op,
            "path": path,
            "before": shown if op == "removed" else None,
            "after": shown if op == "added" else None,
        }

    def details(self, record: Record) -> dict[str, Any]:
        """What sets a struct apart from a fresh one."""
        found: dict[str, Any] = {}
        if record[0].family == "Node":
            found[".bl_idname"] = record[0].name
        elif record[0].family in ("Modifier", "Constraint") or record[0].name.endswith(("Object", "Light")):
            found[".type"] = fields(record).get(".type")
        for change in Differ().values("", fresh(record), record):
            if not is_context(change) and change["path"] not in _KEYS and not change["path"].endswith(".keys()"):
                bare = {"fields": {}} if change["op"] == "added" and change["after"] is None else change["after"]
                found[change["path"]] = {"summary": "removed"} if change["op"] == "removed" else bare
        return dict(sorted(found.items(), key=lambda entry: _field_order(*entry)))

    def values(self, path: str, before: Any, after: Any) -> Changes:
        if before == after:
            return
        sample = before if after is None else after
        if is_record(before) or is_record(after):
            yield from self.structs(path, before, after)
        elif isinstance(sample, Geometry):
            yield from self.geometry(path, before or _NO_GEOMETRY, after or _NO_GEOMETRY)
        elif isinstance(sample, dict) and isinstance(before or {}, dict):
            yield from self.items(path, before or type(sample)(), after or type(sample)())
        elif isinstance(sample, list | Table) and isinstance(before or [], list | Table):
            yield from self.lists(path, before or [], after or [])
        elif type(before) is type(after) is Attribute and before[:2] == after[:2]:
            yield from self.values(f"{path}.data", before.values, after.values)
        elif type(before) is type(after) is Bulk:
            yield from self.bulk(path, before, after)
        elif not same(self.follow(before), after):
            yield _changed(path, before, after)

    def structs(self, path: str, before: Any, after: Any) -> Changes:
        if path.endswith(".pose"):  # Blender makes a pose when it first evaluates the object
            before, after = before or fresh(after), after or fresh(before)
        if not (is_record(before) and is_record(after) and before[0] is after[0]):
            if is_record(before) and is_record(after) and before[0].family == after[0].family == "ID":
                yield from self.items(path, Paths(fields(before)), Paths(fields(after)))  # a light changes its type
                return
            if before is not None:
                yield self.whole("removed", path, before)
            if after is not None:
                yield self.whole("added", path, after)
            return
        layout = after[0]
        outer = self.renamed
        differing = [entry for entry in zip(layout.labels, before[1:], after[1:], strict=True) if entry[1] != entry[2]]
        for label, old, new in differing:
            if label in (".bones", ".nodes", ".key_blocks") and old and new:
                twins = self.twins(old, new)
                self.renamed = self.renamed | {Ref(label[1:], a): Ref(label[1:], b) for a, b in twins.items()}
        try:
            for label, old, new in sorted(differing, key=lambda entry: entry[0]):
                yield from self.values(_in_context(path + label) if label in layout.context else path + label, old, new)
        finally:
            self.renamed = outer

    def items(self, path: str, before: dict[Any, Any], after: dict[Any, Any]) -> Changes:
        twins = self.twins(before, after)
        old = {twins.get(key) or self.follow(key): key for key in before}
        is_ordered = isinstance(after, OrderedDict)
        keys = [*(key for key in old if key not in after), *after]
        differing = [key for key in keys if key not in old or key not in after or before[old[key]] != after[key]]
        for key in differing if is_ordered else sorted(differing, key=key_order):
            place = path + (key if isinstance(after, Paths) else _subscript(old.get(key, key)))
            if key in old and key in after:
                yield from self.values(place, before[old[key]], after[key])
                continue
            item = after[key] if key in after else before[old[key]]
            if isinstance(after, Sparse):
                absent = (item[0], *(fields(fresh(item)) | {".name": key}).values())
            elif isinstance(item, Setting):
                absent = Setting(item.default, item.default)
            else:
                yield self.whole("added" if key in after else "removed", place, item)
                continue
            yield from self.values(place, *((absent, item) if key in after else (item, absent)))
        if is_ordered:
            expected = [*(key for key in old if key in after), *(key for key in after if key not in old)]
            if expected != list(after):
                yield _changed(f"{path}.keys()", list(before), list(after))

    def lists(self, path: str, before: Any, after: Any) -> Changes:
        if type(before) is type(after) is Table and before[:2] == after[:2]:
            for label, was, now in zip(after.layout.labels, before.columns, after.columns, strict=True):
                if was != now:
                    yield from self.bulk(
                        _in_context(path) if label in after.layout.context else path,
                        was.values,
                        now.values,
                        label,
                        now.cast,
                    )
            return
        old, new = (arrays.records(side) if isinstance(side, Table) else side for side in (before, after))
        start = end = 0
        shortest = min(len(old), len(new))
        while start < shortest and old[start] == new[start]:
            start += 1
        while end < shortest - start and old[-1 - end] == new[-1 - end]:
            end += 1
        if isinstance(after if new else before, Table) and abs(len(old) - len(new)) > _MANY:
            yield {"op": "changed", "path": path, "before": _table_summary(before), "after": _table_summary(after)}
            return
        missing = object()
        pairs = zip_longest(old[start : len(old) - end], new[start : len(new) - end], fillvalue=missing)
        for index, (gone, come) in enumerate(pairs, start):
            if gone is missing or come is missing:
                item = come if gone is missing else gone
                yield self.whole("added" if gone is missing else "removed", f"{path}[{index}]", item)
            else:
                yield from self.values(f"{path}[{index}]", gone, come)

    def bulk(self, path: str, before: Bulk, after: Bulk, label: str = "", cast: Any = None) -> Changes:
        rows = arrays.differing(before, after)
        if rows is None:
            yield _changed(path + label, before, after)
        elif len(rows) > _FEW:
            old, new = {"summary": arrays.summary(before)}, {"summary": arrays.summary(after)}
            new |= arrays.moments(after, by_row=True)
            where = f"{path}[:]{label}"
            yield {"op": "changed", "path": where, "before": old, "after": new, "detail": f"{len(rows):,} differ"}
        else:
            for index in rows:
                yield _changed(f"{path}[{index}]{label}", *(arrays.row(side, index, cast) for side in (before, after)))

    def geometry(self, path: str, before: Geometry, after: Geometry) -> Changes:
        if before.topology != after.topology and before.sizes == after.sizes:
            canonical = arrays.in_canonical_order(before), arrays.in_canonical_order(after)
            if canonical[0].topology == canonical[1].topology:
                before, after = canonical
        if before[:2] != after[:2]:
            was, now = (
                {"summary": "{:,} vertices, {:,} edges, {:,} faces".format(*side.sizes)} for side in (before, after)
            )
            change: Change = {"op": "changed", "path": f"{path}.topology", "before": was, "after": now}
            change["growth"] = [new - old for old, new in zip(before.sizes, after.sizes, strict=True)]
            yield change | {"detail": "joined or turned differently"} if was == now else change
        for place, old, new in (
            (path, before.attributes, after.attributes),
            (_in_context(path), before.selection, after.selection),
        ):
            yield from self.items(place, _by_path(old), _by_path(new))


def _by_path(attributes: dict[str, Attribute]) -> Paths:
    return Paths(
        {
            name if item.data_type == "WEIGHTS" else f".attributes[{quote(name)}]": item
            for name, item in attributes.items()
        }
    )


def _table_summary(items: Any) -> dict[str, str]:
    if not isinstance(items, Table):
        return {"summary": count(len(items), "item")}
    columns = zip(items.layout.labels, items.columns, strict=True)
    places = [f"{label[1:]}: {arrays.summary(column.values)}" for label, column in columns if label.startswith(".co")]
    return {"summary": "; ".join(places) or count(items.length, "item")}


def _field_order(path: str, value: Any) -> tuple[bool, bool, str]:
    """The type, then plain values by name, then parts in the order found."""
    is_part = isinstance(value, dict) and "fields" in value
    return path not in (".type", ".bl_idname"), is_part, "" if is_part else path
