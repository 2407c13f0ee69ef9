"""Builds the sample files that importers are given. Run it on Blender 4.5, so that every later version reads them."""

import base64
import json
import os
import wave
from pathlib import Path

import bpy

FOLDER = Path(__file__).resolve().parents[1] / "conformance" / "blendcheck" / "session" / "sample_files"
TEXTS = {
    "svg": '<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8"><path d="M0 0 L8 0 L0 8 Z"/></svg>\n',
    "bvh": "HIERARCHY\nROOT Hips\n{\nOFFSET 0 0 0\nCHANNELS 3 Xposition Yposition Zposition\n"
    "End Site\n{\nOFFSET 0 1 0\n}\n}\nMOTION\nFrames: 2\nFrame Time: 0.04\n0 0 0\n1 0 0\n",
    "csv": "x,y,z\n0,0,0\n1,0,0\n",
    "json": "{}\n",
}


def write_models():
    bpy.ops.mesh.primitive_plane_add()
    bpy.context.object.name = bpy.context.object.data.name = "Sample"
    bpy.ops.wm.obj_export(filepath="sample.obj", export_materials=False)
    bpy.ops.wm.stl_export(filepath="sample.stl")
    bpy.ops.wm.ply_export(filepath="sample.ply")
    bpy.ops.wm.alembic_export(filepath="sample.abc", end=1)
    bpy.ops.export_scene.fbx(filepath="sample.fbx")
    bpy.ops.export_scene.gltf(filepath="sample.glb")
    for extension in ("usd", "usda"):
        bpy.ops.wm.usd_export(filepath=f"sample.{extension}")

    bpy.ops.export_scene.gltf(filepath=str(FOLDER / "sample.gltf"), export_format="GLTF_SEPARATE")
    document, buffer = json.loads(Path("sample.gltf").read_text()), Path("sample.bin")
    document["buffers"][0]["uri"] = (
        f"data:application/octet-stream;base64,{base64.b64encode(buffer.read_bytes()).decode()}"
    )
    Path("sample.gltf").write_text(json.dumps(document))
    buffer.unlink()


def write_media():
    for extension, file_format in {"png": "PNG", "jpg": "JPEG", "exr": "OPEN_EXR", "hdr": "HDR"}.items():
        image = bpy.data.images.new("Sample", 8, 8, float_buffer=extension in ("exr", "hdr"))
        image.pixels = [
            part for index in range(64) for part in (*[float(1 < index % 8 < 6 and 15 < index < 48)] * 3, 1)
        ]
        image.file_format = file_format
        image.save(filepath=str(FOLDER / f"sample.{extension}"))
    with wave.open("sample.wav", "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(8000))


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    os.chdir(FOLDER)
    bpy.ops.wm.read_factory_settings(use_empty=True)
    write_models()
    write_media()
    for extension, text in TEXTS.items():
        Path(f"sample.{extension}").write_text(text)
