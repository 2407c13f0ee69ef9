"""The half of `bench_snapshot.py` that runs in Blender. For each line of input, it reads the scene and says how long
that took. The arguments are the file, and `blendiff` or a module that has `take`."""

import os
import sys
import time
from functools import partial
from importlib import import_module

import bpy


def main(file, how):
    bpy.ops.wm.open_mainfile(filepath=file, load_ui=False)
    if how == "blendiff":
        read = partial(import_module("blendiff.extractor.scene_extractor").SceneExtractor.extract, bpy.context)
    else:
        read = import_module(how).take
    for _ in sys.stdin:
        cpu, wall = time.process_time(), time.perf_counter()
        state = read()
        print(f"\ntook {time.process_time() - cpu} {time.perf_counter() - wall}", flush=True)
        del state  # Freeing it is not part of the time.
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
