"""Finds what differs between two snapshots. Runs inside Blender."""

from collections import Counter
from collections.abc import Iterator

from blendcheck.model.change import Change, is_context
from blendcheck.probe.snapshots.differ import Differ, key_order
from blendcheck.probe.snapshots.values import Record, Snapshot, fields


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
    """By `session_uid` where the snapshots come from one file, and else by equal contents."""
    if kinds and (shift := _uid_shift(before, after)) is not None:
        added = {(ref.kind, uid - shift): ref for ref, uid in after.uids.items() if ref not in before.uids}
        removed = {(ref.kind, uid): ref for ref, uid in before.uids.items() if ref not in after.uids}
        differ.renamed |= {removed[key]: added[key] for key in removed.keys() & added.keys()}
    for kind in [*kinds, *kinds]:  # an object matches only once its renamed data has
        old = {differ.follow(ref): record for ref, record in before.data[kind].items()}
        differ.renamed |= differ.twins(old, after.data[kind])


def _uid_shift(before: Snapshot, after: Snapshot) -> int | None:
    """Each load of a file numbers its datablocks in the same order, from a new start."""
    if before.file != after.file:
        return None
    shifts = Counter(uid - before.uids[ref] for ref, uid in after.uids.items() if ref in before.uids)
    return max(shifts, key=shifts.__getitem__, default=None)


def _is_output_buffer(block: Record) -> bool:
    """Blender makes Render Result and Viewer Node when it first needs them."""
    return block[0].name == "Image" and fields(block)[".type"] in ("RENDER_RESULT", "COMPOSITING")


def _datablocks(differ: Differ, kind: str, before: Snapshot, after: Snapshot) -> Iterator[Change]:
    old, new = before.data[kind], after.data[kind]
    former = {differ.follow(ref): ref for ref in old}
    differing = [ref for ref in former.keys() | new.keys() if old.get(former.get(ref, ref)) != new.get(ref)]
    for ref in sorted(differing, key=key_order):
        if (ref not in new or ref not in former) and _is_output_buffer(new.get(ref) or old[ref]):
            continue
        if ref not in new:
            yield differ.whole("removed", str(ref), old[ref]) | {"users": before.users[ref]}
        elif ref not in former:
            yield differ.whole("added", str(ref), new[ref]) | {"users": after.users[ref]}
        else:
            yield from differ.values(str(former[ref]), old[former[ref]], new[ref])
