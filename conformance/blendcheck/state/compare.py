"""Finds what differs between two snapshots. Runs inside Blender."""

from collections.abc import Iterator

from blendcheck.state.change import Change, is_context
from blendcheck.state.differ import Differ, key_order
from blendcheck.state.values import Snapshot


def diff(before: Snapshot, after: Snapshot) -> list[Change]:
    """Changes to data, then changes to context."""
    differ = Differ()
    kinds = [kind for kind in after.data if before.data[kind] != after.data[kind]]
    _find_renames(differ, before, after, kinds)
    changes = [*differ.values("", before.settings, after.settings)]
    for kind in kinds:
        changes += _datablocks(differ, kind, before, after)
    context = [*differ.values("context", before.context, after.context), *filter(is_context, changes)]
    return [change for change in changes if not is_context(change)] + context


def _find_renames(differ: Differ, before: Snapshot, after: Snapshot, kinds: list[str]) -> None:
    """Within one load Blender tells which datablock is which. Across loads, equal contents do."""
    for kind in kinds:
        added = {after.uids[ref]: ref for ref in after.data[kind] if ref not in before.data[kind]}
        removed = (ref for ref in before.data[kind] if ref not in after.data[kind])
        differ.renamed |= {ref: added[before.uids[ref]] for ref in removed if before.uids[ref] in added}
    for kind in [*kinds, *kinds]:  # an object matches only once its renamed data has
        old = {differ.follow(ref): record for ref, record in before.data[kind].items()}
        differ.renamed |= differ.twins(old, after.data[kind])


def _datablocks(differ: Differ, kind: str, before: Snapshot, after: Snapshot) -> Iterator[Change]:
    old, new = before.data[kind], after.data[kind]
    former = {differ.follow(ref): ref for ref in old}
    differing = [ref for ref in former.keys() | new.keys() if old.get(former.get(ref, ref)) != new.get(ref)]
    for ref in sorted(differing, key=key_order):
        if ref not in new:
            yield differ.whole("removed", str(ref), old[ref]) | {"users": before.users[ref]}
        elif ref not in former:
            yield differ.whole("added", str(ref), new[ref]) | {"users": after.users[ref]}
        else:
            yield from differ.values(str(former[ref]), old[former[ref]], new[ref])
