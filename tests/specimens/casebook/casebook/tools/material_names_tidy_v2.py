"""Give each material of a mesh object the prefix M_."""

from ..kit import find, put

SPEC = {"inputs": {"objectName": "str"}}


def run(undo, objectName):
    obj = find("object", objectName, "MESH")
    for slot in obj.material_slots:
        if slot.material and not slot.material.name.startswith("M_"):
            put(undo, slot.material, "name", f"M_{slot.material.name}")
    return {"objectName": obj.name}
