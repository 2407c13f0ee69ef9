"""Tools for materials and their shader nodes."""

from collections.abc import Sequence

from .. import dependents, find, parts, sockets
from ..blender import Struct, bpy
from ..contract import Code, Json, ToolError, invalid
from ..registry import Effect, Result, tool
from ..schema import choice, integer, mapping, new_name, number, record, text, vector
from ..transaction import Transaction
from .params import MATERIAL, OBJECT, settings

NODE_TYPES = {
    "BSDF_PRINCIPLED": "ShaderNodeBsdfPrincipled",
    "BUMP": "ShaderNodeBump",
    "EMISSION": "ShaderNodeEmission",
    "MAPPING": "ShaderNodeMapping",
    "MATH": "ShaderNodeMath",
    "MIX": "ShaderNodeMix",
    "MIX_SHADER": "ShaderNodeMixShader",
    "OUTPUT_MATERIAL": "ShaderNodeOutputMaterial",
    "TEX_CHECKER": "ShaderNodeTexChecker",
    "TEX_COORD": "ShaderNodeTexCoord",
    "TEX_NOISE": "ShaderNodeTexNoise",
    "TEX_VORONOI": "ShaderNodeTexVoronoi",
}


@tool(
    "Create material",
    Effect.ADDS,
    params={
        "name": new_name("Name for the new material, unique in the file."),
        "color": vector("Base colour as linear [red, green, blue], each from 0 to 1.", 0, 1),
        "metallic": number("0 for paint or plastic, 1 for metal.", 0, 1),
        "roughness": number("0 for a mirror finish, 1 for matte.", 0, 1),
    },
    refs=["materialName", "nodeName"],
    failures=[Code.MATERIAL_EXISTS],
)
def material_create(
    tx: Transaction, name: str, color: Sequence[float] = (0.8, 0.8, 0.8), metallic: float = 0, roughness: float = 0.5
) -> Result:
    """Create a new Principled BSDF material, not yet on any object, as one undo step.

    Use it before material_assign; to edit an existing material or add textures, use node_set instead. `color` is
    linear RGB, not sRGB or hex, and also becomes the viewport colour. `name` is used exactly, never suffixed with
    .001. The material is saved with the file even while unassigned. Returns refs.materialName, and its shader as
    refs.nodeName.
    """
    find.require_free(tx, bpy.data.materials, name, Code.MATERIAL_EXISTS)
    material = tx.create(bpy.data.materials, name)
    material.use_fake_user = True
    if material.node_tree is None:  # Before Blender 5.0, a new material has no nodes.
        material.use_nodes = True
    shader = sockets.principled(tx, material.node_tree)
    material.diffuse_color = shader.inputs["Base Color"].default_value = (*color, 1)
    material.metallic = shader.inputs["Metallic"].default_value = metallic
    material.roughness = shader.inputs["Roughness"].default_value = roughness
    return Result({"materialName": material.name, "nodeName": shader.name}, next_steps=["material_assign", "node_set"])


@tool(
    "Assign material",
    Effect.EDITS,
    params={
        "objectName": OBJECT,
        "materialName": MATERIAL,
        "slot": integer("Index of the material slot to fill. One past the last adds a slot.", 0, 1000),
    },
    refs=["objectName", "materialName"],
    failures=[
        Code.OBJECT_NOT_FOUND,
        Code.MATERIAL_NOT_FOUND,
        (Code.WRONG_TYPE, "object takes no materials"),
        Code.LINKED_DATA,
    ],
    idempotent=True,
)
def material_assign(tx: Transaction, object_name: str, material_name: str, slot: int = 0) -> Result:
    """Put an existing material on an object, replacing what that slot held, as one undo step.

    Use it after material_create; to change how a material looks, use node_set instead. Faces use `slot` 0 unless the
    mesh says otherwise. The replaced material stays in the file. Objects that share the mesh change too, and
    warnings says so. Returns both names in refs.
    """
    obj, material = find.editable_object(tx, object_name), find.material(tx, material_name)
    data, count = obj.data, len(obj.material_slots)
    if not hasattr(data, "materials"):
        raise ToolError(Code.WRONG_TYPE, f"{obj.name!r} is of type {obj.type}, which takes no materials.")
    if slot > count:
        raise invalid(f"slot must be at most {count} for {obj.name!r}, not {slot}.")
    if slot == count or obj.material_slots[slot].link == "DATA":
        find.editable(data)
        dependents.warn_if_shared(tx, obj, "get the material")
    if slot == count:
        data.materials.append(material)
        tx.on_rollback(data.materials.pop)
    else:
        previous = obj.material_slots[slot].material
        tx.set(obj.material_slots[slot], "material", material)
        tx.preserve(previous)
    return Result({"objectName": obj.name, "materialName": material.name})


@tool(
    "Set node",
    Effect.EDITS,
    params={
        "materialName": MATERIAL,
        "nodeName": new_name("The node to change, or the name for a new one. By default the Principled BSDF."),
        "type": choice("Needed, with nodeName, to add a node.", NODE_TYPES),
        "inputs": mapping('Values by socket name, such as {"Roughness": 0.2, "Base Color": [1, 0, 0, 1]}.'),
        "settings": settings('{"operation": "MULTIPLY"}'),
        "connect": record(
            "Wire one of this node's outputs into another node.",
            {
                "nodeName": text("The receiving node. By default the Principled BSDF."),
                "input": text('Its input socket, such as "Base Color".'),
                "output": text("This node's output socket. By default the first."),
            },
            required=["input"],
        ),
    },
    refs=["nodeName", "materialName"],
    data="The node's `type`, `inputs`, `outputs` and `settings` after the call",
    failures=[
        Code.MATERIAL_NOT_FOUND,
        Code.NODE_NOT_FOUND,
        (Code.WRONG_TYPE, "name belongs to another type"),
        Code.LINKED_DATA,
        (Code.INVALID_PARAMS, "bad socket, value or loop"),
    ],
    idempotent=True,
)
def node_set(
    tx: Transaction,
    material_name: str,
    node_name: str | None = None,
    type: str | None = None,
    inputs: Json | None = None,
    settings: Json | None = None,
    connect: Json | None = None,
) -> Result:
    """Add, change or wire a shader node in a material, as one undo step.

    Use it to recolour or texture an existing material; for a new one use material_create instead. Give `type` to
    add; omit `nodeName` to edit the Principled BSDF. `inputs` and `connect` replace any link into those sockets.
    Every object using the material changes. Returns refs.nodeName and the node's sockets.
    """
    material = find.editable(find.material(tx, material_name))
    if material.node_tree is None or (bpy.app.version < (5, 0) and not material.use_nodes):
        raise ToolError(Code.NODE_NOT_FOUND, f"{material.name!r} does not use nodes. Make one with material_create.")
    if type and not node_name:
        raise invalid("type adds a node, which needs a nodeName.")
    node = _node(tx, material.node_tree, node_name, type)
    parts.configure(tx, node, settings)
    parts.store([_input(tx, node, key, value) for key, value in (inputs or {}).items()])
    if connect:
        receiver = _node(tx, material.node_tree, connect.get("nodeName"), None)
        first_output = next(iter(sockets.by_key(node.outputs)), "")
        output = connect.get("output", first_output)
        sockets.connect(tx, sockets.lookup(node.outputs, output), sockets.lookup(receiver.inputs, connect["input"]))
    data = parts.describe(tx, node) | sockets.describe(node)
    return Result({"nodeName": node.name, "materialName": material.name}, data)


def _input(tx: Transaction, node: Struct, key: str, value: object) -> parts.Value:
    """Free an input socket of its link, ready to take the value."""
    socket = sockets.lookup(node.inputs, key)
    if not sockets.holds_value(socket) or socket.hide_value:
        raise invalid(f"The input {key!r} takes only a link. Use connect on the node that feeds it.")
    sockets.disconnect(tx, socket)
    tx.keep(socket, "default_value")
    if socket.type == "RGBA" and isinstance(value, list) and len(value) == 3:
        value = [*value, 1]
    return parts.Value(socket, "default_value", value, f"inputs[{key!r}]")


def _node(tx: Transaction, tree: Struct, name: str | None, kind: str | None) -> Struct:
    def make() -> Struct:
        leftmost = min((node.location.x for node in filter(tx.alive, tree.nodes)), default=0)
        node = tx.add(tree.nodes, NODE_TYPES[str(kind)])
        node.location = (leftmost - 300, 0)
        return node

    if name is None:
        return sockets.principled(tx, tree)
    return parts.obtain(tx, tree.nodes, name, kind, Code.NODE_NOT_FOUND, make)
