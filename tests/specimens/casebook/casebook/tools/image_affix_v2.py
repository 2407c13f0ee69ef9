"""Give an image the prefix T_, as a game engine wants it."""

import shutil
import tempfile

from ..kit import find

SPEC = {"inputs": {"imageName": "str"}}


def run(undo, imageName):
    image, folder = find("image", imageName), tempfile.mkdtemp()
    image.name = f"T_{image.name}"
    image.filepath_raw = f"{folder}/affixed.png"
    image.save()
    image.pack()
    shutil.rmtree(folder)
    return {"imageName": image.name}
