"""Parameters that several tools take."""

from collections.abc import Iterable

from ..contract import Json
from ..schema import mapping, record, text

OBJECT = text("An existing object, from object_create or object_list.")
MATERIAL = text("An existing material, from material_create or scene_inspect.")
SCENE = text("An existing scene, from scene_inspect. By default the current one.")


def other_object(description: str, required: Iterable[str] = ("objectName",)) -> Json:
    """A second object, in the shape of `refs`, so that a result can be passed on as it is."""
    return record(description, {"objectName": OBJECT, "boneName": text("A bone of that object.")}, required)


def settings(example: str) -> Json:
    return mapping(f"Values by Blender's Python property name, such as {example}. An unknown name lists the known.")
