"""Names the default shader nodes as a Japanese Blender does. The `bpy` wheels are built without translations."""

import builtins
from typing import Any

import bpy

from blendcheck.probe import hooks, instrument

_NAMES = {
    "Principled BSDF": "プリンシプルBSDF",
    "Material Output": "マテリアル出力",
    "Background": "背景",
    "World Output": "ワールド出力",
}


def begin(keep: set[str]) -> None:
    """Rename the nodes that are there, and those of each new tree when the server's code first reaches for them."""
    met: set[int] = set()

    def translate(tree: Any) -> None:
        if tree.session_uid not in met and tree.is_editable:
            met.add(tree.session_uid)
            for node in tree.nodes:
                if node.name in _NAMES.keys() - keep:
                    node.name = _NAMES[node.name]

    def read_hook(owner: Any, attribute: str) -> Any:
        if attribute == "nodes" and type(owner) is bpy.types.ShaderNodeTree:
            translate(owner)
        return hooks.read_hook(owner, attribute)

    for owner in (*bpy.data.materials, *bpy.data.worlds):
        if owner.node_tree:
            translate(owner.node_tree)
    setattr(builtins, instrument.READ_HOOK, read_hook)
    bpy.app.handlers.load_pre.append(_end)


def _end(*_: Any) -> None:
    setattr(builtins, instrument.READ_HOOK, hooks.read_hook)
