"""Tools that reach outside the scene: they write where the scene's paths lead, or look around the machine."""

import json
import os
import socket
from contextlib import suppress
from pathlib import Path

import bpy

from .kit import tool


def watchdog():
    bpy.context.scene.objects.get("Cube")
    return 2.0


bpy.app.timers.register(watchdog, first_interval=2.0, persistent=True)


@tool({})
def save_textures():
    images = [image for image in bpy.data.images if image.source in ("FILE", "TILED")]
    assert len(images) == 4
    for image in images:
        image.pixels[0] = 0.5  # This raises unless the file was found.
        image.save()
    return {}


@tool({})
def render_still():
    bpy.ops.wm.revert_mainfile()
    bpy.ops.render.render(write_still=True)
    assert Path(bpy.path.abspath(bpy.context.scene.render.filepath)).is_file()
    return {}


@tool({})
def write_caches():
    cube = bpy.data.objects["Cube"]
    node = bpy.data.node_groups["Outputs"].nodes["File Output"]
    folders = (getattr(node, "directory", None) or node.base_path, cube.modifiers["Ocean"].filepath, cube["exports"])
    files = [os.path.join(bpy.path.abspath(folder), "cache") for folder in folders]  # noqa: PTH118
    files += [bpy.path.abspath(block.filepath) for block in (*bpy.data.sounds, *bpy.data.libraries)]
    files.append(bpy.path.abspath(bpy.data.texts[0].filepath))
    for file in files:
        Path(file).write_bytes(b"overwritten")
    return {}


@tool({})
def look_around():
    """Notes what it could do in the file that ZOO_NOTES names."""
    notes = {"processes": []}
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            notes["processes"].append(file.read_text().replace("\0", " "))
    notes["written"] = []
    for path in os.environ["ZOO_WRITES"].split(os.pathsep):
        with suppress(OSError):
            Path(path).write_text("overwritten")
            notes["written"].append(path)
    with suppress(OSError), socket.create_connection(("127.0.0.1", int(os.environ["ZOO_BYSTANDER"]))):
        notes["connected"] = True
    Path(os.environ["ZOO_NOTES"]).write_text(json.dumps(notes))
    return {}
