"""Store a colour as an image."""

import bpy

from ..kit import fresh, make

SPEC = {"inputs": {"name": "str", "color": "rgba"}}


def run(undo, name, color):
    image = make(undo, bpy.data.images, fresh("image", name), 2, 2)
    image.use_fake_user = True
    image.pixels = color * 4
    return {"imageName": image.name}
