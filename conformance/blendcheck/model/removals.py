"""Tells the changes that remove data from those that only move or rename it."""

from blendcheck.model.change import OPTIONAL_ATTRIBUTE, Change
from blendcheck.model.jsontree import follow


def removals(changes: list[Change]) -> list[Change]:
    """Datablocks, faces and parts that are gone, less the parts that may only have been renamed."""
    added = [_sort_of(change) for change in changes if change["op"] == "added"]

    def is_loss(change: Change) -> bool:
        if "growth" in change:
            return min(change["growth"]) < 0 and max(change["growth"]) <= 0
        home, _, name = change["path"].rpartition("[")
        if change["op"] != "removed" or (
            home.endswith(".attributes") and OPTIONAL_ATTRIBUTE.fullmatch(name.strip('"]'))
        ):
            return False
        if home.endswith((".objects", ".children")):  # It has only left a collection.
            return False
        return "users" in change or _sort_of(change) not in added

    return list(filter(is_loss, changes))


def _sort_of(change: Change) -> tuple[object, ...]:
    """Where a part is kept, and its type."""
    fields = follow(change["before"] or change["after"], "fields") or {}
    return change["path"].rpartition("[")[0], fields.get(".type"), fields.get(".bl_idname")
