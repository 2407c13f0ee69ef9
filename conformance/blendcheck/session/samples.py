"""Small input files in the scratch folder, for tools that read one."""

import shutil
import struct
import wave
import zlib
from pathlib import Path

from blendcheck.model.config import BUILT_IN_FIXTURES

EXTENSIONS = ("png", "obj", "blend", "wav")


def write_samples(folder: Path) -> None:
    (folder / "sample.png").write_bytes(_png())
    (folder / "sample.obj").write_text("o Sample\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    shutil.copyfile(BUILT_IN_FIXTURES / "stage.blend", folder / "sample.blend")
    with wave.open(str(folder / "sample.wav"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(8000))


def _png() -> bytes:
    """One grey pixel."""
    chunks = (b"IHDR" + struct.pack(">IIBBBBB", 1, 1, 8, 0, 0, 0, 0), b"IDAT" + zlib.compress(b"\0\x80"), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )
