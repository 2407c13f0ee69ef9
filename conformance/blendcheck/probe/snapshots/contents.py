"""One snapshot by itself, as JSON. Runs inside Blender."""

import hashlib
from collections import OrderedDict
from collections.abc import Iterator
from typing import Any

from blendcheck.probe.snapshots.differ import Differ, key_order
from blendcheck.probe.snapshots.leaves import plain
from blendcheck.probe.snapshots.values import Column, Geometry, Layout, Snapshot, fields, is_record


def contents(snapshot: Snapshot) -> dict[str, Any]:
    datablocks = [
        {
            "path": str(ref),
            "users": snapshot.users[ref],
            "digest": _digest(blocks[ref]),
            "fields": Differ().details(blocks[ref]),
        }
        for blocks in snapshot.data.values()
        for ref in sorted(blocks, key=key_order)
    ]
    context = fields(snapshot.context)
    context[".selected_objects"] = sorted(context[".selected_objects"] or (), key=key_order)
    autopack, colorspace = snapshot.settings[1:]
    return {
        "datablocks": datablocks,
        "settings": {"use_autopack": autopack, "working_space": colorspace and fields(colorspace)[".working_space"]},
        "context": {label[1:]: plain(value) for label, value in context.items()},
    }


def _digest(value: Any) -> str:
    """Covers every bit of the data, where the fields only sum up an array."""
    digest = hashlib.sha256()
    for piece in _pieces(value):
        digest.update(piece)
    return digest.hexdigest()[:16]


def _pieces(value: Any) -> Iterator[bytes | bytearray]:
    if is_record(value):
        value = [entry for entry in zip(value[0].labels, value[1:], strict=True) if entry[0] not in value[0].context]
    elif isinstance(value, Geometry):
        value = value._replace(selection={})
    elif isinstance(value, dict):
        value = (
            list(value.items())
            if isinstance(value, OrderedDict)
            else sorted(value.items(), key=lambda item: key_order(item[0]))
        )
    elif isinstance(value, set):
        value = sorted(value)
    elif isinstance(value, Column):
        value = value.values
    if isinstance(value, list | tuple):
        yield b"[%d" % len(value)
        for item in value:
            yield from _pieces(item)
    elif isinstance(value, bytes | bytearray):
        yield b"b%d:" % len(value)
        yield value
    else:
        yield ascii(value.name if isinstance(value, Layout) else value).encode() + b","
