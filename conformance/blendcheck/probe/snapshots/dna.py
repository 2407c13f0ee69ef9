"""Says where the fields of Blender's C structs lie, from the description of them that it puts in every file."""

import math
import re
import struct
import tempfile
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any

import bpy
import numpy as np

Fields = dict[str, tuple[str, int]]  # the C type and the offset of each field; a pointer's type is "*"

_FORMATS = {"*": np.uintp, "int": np.int32, "uint": np.uint32, "float": np.float32}


@cache
def dtype(name: str, *paths: str) -> Any:
    """A struct as a numpy type, with only these fields. None if this Blender lacks one of them."""
    structs, formats, offsets = _structs(), [], []
    try:
        for path in paths:
            kind, offset = name, 0
            for field in path.split("."):
                kind, inner = structs[kind][1][field]
                offset += inner
            formats.append(_FORMATS[kind])
            offsets.append(offset)
    except KeyError:
        return None
    return np.dtype({"names": paths, "formats": formats, "offsets": offsets, "itemsize": structs[name][0]})


@cache
def _structs() -> dict[str, tuple[int, Fields]]:
    """The size and the fields of each struct. Blender pads them by hand, so each field starts where the last ends."""
    with tempfile.TemporaryDirectory() as folder:
        bpy.data.libraries.write(str(file := Path(folder, "empty.blend")), set(), compress=False)
        saved = file.read_bytes()
    stream = BytesIO(saved[saved.index(b"SDNANAME") + 4 :])

    def numbers(code: str) -> tuple[int, ...]:
        return struct.unpack(code, stream.read(struct.calcsize(code)))

    def skip_heading() -> None:
        stream.read(-stream.tell() % 4 + 4)

    def texts() -> list[str]:
        skip_heading()
        return [b"".join(iter(lambda: stream.read(1), b"\0")).decode() for _ in range(*numbers("i"))]

    declarations, types = texts(), texts()
    skip_heading()
    sizes = numbers(f"{len(types)}H")
    skip_heading()
    found = {}
    for _ in range(*numbers("i")):
        owner, field_count = numbers("2H")
        fields, offset = {}, 0
        for kind, index in [numbers("2H") for _ in range(field_count)]:
            declaration = declarations[index]  # such as `*next` or `loc[3]`
            is_pointer = "*" in declaration
            fields[re.findall(r"\w+", declaration)[0]] = ("*" if is_pointer else types[kind], offset)
            size = struct.calcsize("P") if is_pointer else sizes[kind]
            offset += size * math.prod(map(int, re.findall(r"\[(\d+)\]", declaration)))
        if offset == sizes[owner]:  # Otherwise it has been misread, and must not be used.
            found[types[owner]] = offset, fields
    return found
