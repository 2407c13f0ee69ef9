"""Finds, reads and connects the sockets of shader nodes."""

from collections import Counter

from .blender import Struct
from .contract import Code, Json, ToolError, invalid
from .properties import read, to_json
from .transaction import Transaction


def principled(tx: Transaction, tree: Struct) -> Struct:
    """Found by type, because its name can be edited and is translated. Of several, one that is connected."""
    shaders = [node for node in tree.nodes if node.type == "BSDF_PRINCIPLED" and tx.alive(node)]
    if not shaders:
        raise ToolError(Code.NODE_NOT_FOUND, "The material has no Principled BSDF. Give a nodeName.")
    return max(shaders, key=lambda node: node.outputs[0].is_linked)


def by_key(sockets: Struct) -> dict[str, Struct]:
    """The sockets in use, by name or, where names repeat, by identifier."""
    usable = [socket for socket in sockets if socket.enabled]
    repeats = Counter(socket.name for socket in usable)
    return {socket.name if repeats[socket.name] == 1 else socket.identifier: socket for socket in usable}


def lookup(sockets: Struct, key: str) -> Struct:
    known = by_key(sockets)
    found = known.get(key) or next((socket for socket in known.values() if socket.identifier == key), None)
    if found is None:
        raise invalid(f"{sockets.data.name!r} has no socket {key!r} on that side. It has: {', '.join(known)}.")
    return found


def disconnect(tx: Transaction, socket: Struct) -> None:
    for link in socket.links:
        _remove(tx, socket.id_data.links, link)


def connect(tx: Transaction, source: Struct, destination: Struct) -> None:
    if [link.from_socket for link in destination.links] == [source]:
        return
    links = source.id_data.links
    disconnect(tx, destination)
    broken = sum(not link.is_valid for link in links)
    links.new(source, destination)
    # A later step may remove and restore the link, so the reversal finds it anew.
    tx.on_rollback(lambda: [links.remove(current) for current in destination.links])
    if source.node == destination.node or sum(not link.is_valid for link in links) > broken:
        raise invalid(f"Connecting {source.node.name!r} to {destination.node.name!r} makes a loop or mixes kinds.")


def describe(node: Struct) -> Json:
    inputs: Json = {}
    for key, socket in by_key(node.inputs).items():
        if socket.is_linked:
            link = socket.links[0]
            inputs[key] = {"nodeName": link.from_node.name, "output": link.from_socket.name}
        else:
            inputs[key] = to_json(read(socket, "default_value")) if holds_value(socket) else None
    return {"type": node.type, "inputs": inputs, "outputs": list(by_key(node.outputs))}


def holds_value(socket: Struct) -> bool:
    return socket.type in ("VALUE", "INT", "BOOLEAN", "VECTOR", "RGBA")


def _remove(tx: Transaction, links: Struct, link: Struct) -> None:
    source, destination, muted = link.from_socket, link.to_socket, link.is_muted
    links.remove(link)
    tx.on_rollback(lambda: setattr(links.new(source, destination), "is_muted", muted))
