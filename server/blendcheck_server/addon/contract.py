"""The registries of ref keys and error codes. Schemas, descriptions and docs are generated from them."""

from enum import Enum, unique
from typing import Any

Json = dict[str, Any]

REF_KEYS = {
    "objectName": "An object",
    "objectNames": "Several objects",
    "boneName": "A bone of an armature object",
    "materialName": "A material",
    "nodeName": "A shader node of a material",
    "actionName": "An action",
    "modifierName": "A modifier of an object",
    "constraintName": "A constraint of an object or a bone",
    "collectionName": "A collection",
    "sceneName": "A scene",
}


@unique
class Code(Enum):
    """Every `errorCode`, with its usual cause."""

    INVALID_PARAMS = "malformed argument"
    OBJECT_NOT_FOUND = "no such object"
    BONE_NOT_FOUND = "no such bone"
    BONE_PARENT_NOT_FOUND = "no such parent bone"
    MATERIAL_NOT_FOUND = "no such material"
    NODE_NOT_FOUND = "no such node"
    ACTION_NOT_FOUND = "no such action"
    MODIFIER_NOT_FOUND = "no such modifier"
    CONSTRAINT_NOT_FOUND = "no such constraint"
    COLLECTION_NOT_FOUND = "no such collection"
    SCENE_NOT_FOUND = "no such scene"
    OBJECT_EXISTS = "object name taken"
    BONE_EXISTS = "bone name taken"
    MATERIAL_EXISTS = "material name taken"
    WRONG_TYPE = "unsuitable object type"
    LINKED_DATA = "data belongs to a library"
    IN_USE = "other data depends on it"
    STEP_FAILED = "a batch step failed"
    HISTORY_EMPTY = "no step to undo or redo"
    FILE_EXISTS = "another file is at that path"
    PATH_NOT_ALLOWED = "path outside the allowed folders"
    SAVE_FAILED = "the file could not be written"
    BLENDER_ERROR = "Blender raised an error"
    BLENDER_TOO_OLD = "the tool needs a later Blender"
    UNKNOWN_TOOL = "no such tool"
    JOURNAL_FAILED = "headless Blender could not record the call, as on a full disk; nothing changed"
    BLENDER_UNAVAILABLE = "Blender is not running; the call did not run"
    BLENDER_BUSY = "Blender did not start the call in time; it never will"
    BLENDER_RESTARTED = "headless Blender died or overran the timeout; the scene is as before the call"
    OUTCOME_UNKNOWN = "the artist's Blender started the call and did not answer; inspect the scene"


class ToolError(Exception):
    """Ends a call with a code. Whatever the call had changed is rolled back."""

    def __init__(self, code: Code, message: str, data: Json | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.data = data

    @classmethod
    def of(cls, error: Exception) -> "ToolError":
        if isinstance(error, ToolError):
            return error
        return cls(Code.BLENDER_ERROR, f"{type(error).__name__}: {error}")

    def envelope(self) -> Json:
        reply = {"ok": False, "errorCode": self.code.name, "message": str(self)}
        return {**reply, "data": self.data} if self.data else reply


def invalid(message: str) -> ToolError:
    return ToolError(Code.INVALID_PARAMS, message)
