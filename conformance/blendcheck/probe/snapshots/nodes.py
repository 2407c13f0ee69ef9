"""Reads node trees, with each link at the socket where it ends."""

from typing import Any

from blendcheck.probe.snapshots import reader, refs
from blendcheck.probe.snapshots.reader import special
from blendcheck.probe.snapshots.values import Paths, Ref, Setting, quote

_links: dict[Any, list[Any]] = {}  # of the tree that is being read, by the socket that they end at


@special("NodeTree.nodes")
def _nodes(tree: Any) -> Any:
    for link in sorted(tree.links, key=lambda link: link.multi_input_sort_id):
        tail = f".outputs[{quote(link.from_socket.identifier)}]{' (muted)' if link.is_muted else ''}"
        _links.setdefault(link.to_socket, []).append(Ref("nodes", refs.name(link.from_node), None, tail))
    try:
        return reader.unordered(tree.nodes)
    finally:
        _links.clear()


@special("NodeSocket.links", label=".links")
def _socket_links(socket: Any) -> Any:
    return _links.get(socket)


@special("NodeTree.active", label=".nodes.active", context=True)
def _active_node(tree: Any) -> Any:
    return refs.part(tree.nodes.active)


@special("NodeTreeInterface.root", label=".root_panel")
def _root_panel(interface: Any) -> Any:
    """Before Blender 5.2 it can be reached only from an item."""
    root = next((item.parent for item in interface.items_tree), None)
    settings = (
        {".description": Setting(root.description, ""), ".default_closed": Setting(root.default_closed, False)}
        if root
        else {}
    )
    return Paths({label: setting for label, setting in settings.items() if setting.value}) or None
