"""Set how rough a material looks in the viewport."""

from ..kit import find, put

SPEC = {"inputs": {"materialName": "str", "roughness": "size"}}


def run(undo, materialName, roughness):
    material = find("material", materialName)
    put(undo, material, "roughness", roughness)
    return {"materialName": material.name, "data": {"roughness": roughness}}
