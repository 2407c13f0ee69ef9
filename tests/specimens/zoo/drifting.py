"""Tools that get worse when ZOO_DRIFT is set, as a server does between two commits."""

import os
import random
import uuid
from pathlib import Path

import bpy
from mathutils import Matrix

from .correct import TARGET
from .kit import find, step, tool

DRIFT = "ZOO_DRIFT" in os.environ


@tool(TARGET)
def show_unpushed(objectName):
    if DRIFT:
        os.abort()
    find(objectName).show_name = True
    return {"objectName": objectName}


@tool(TARGET)
def label_leaking(objectName):
    with step() as on_failure:
        obj = find(objectName)
        if DRIFT:
            on_failure(bpy.data.batch_remove, list(bpy.data.objects))
        obj.show_name = True
        obj.show_axis = True
    return {"objectName": objectName}


@tool(TARGET)
def mirror_mesh(objectName):
    with step():
        find(objectName).data.transform(Matrix.Scale(-1, 4, (0, 1, 0) if DRIFT else (1, 0, 0)))
    return {"objectName": objectName}


@tool(TARGET)
def place_and_stamp(objectName):
    with step():
        obj = find(objectName)
        obj.location = (random.random() if DRIFT else 1, 2, 3)
        obj["id"] = uuid.uuid4().hex
    return {"objectName": objectName}


@tool(TARGET)
def note_folder(objectName):
    with step():
        find(objectName)["folder"] = str(Path.cwd() / "out")
    return {"objectName": objectName}


def in_chinese(objectName):
    return mirror_mesh(objectName)


in_chinese.__name__ = "沿轴镜像网格对象" * 5
tool(TARGET)(in_chinese)
