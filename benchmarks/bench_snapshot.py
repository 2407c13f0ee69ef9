"""Times a full snapshot against blendiff's extraction, in turns, on the same scenes: `bench_snapshot.py [SCENE]...`"""

import sys
import time
import tracemalloc
from pathlib import Path
from statistics import median

import bpy
from blendiff.extractor.scene_extractor import SceneExtractor
from snapshot_scenes import SCENES, build

from blendcheck.probe.snapshots.capture import take
from blendcheck.probe.snapshots.compare import diff

FIXTURES = Path(__file__).parents[1] / "fixtures" / "blend"


def milliseconds(work):
    """CPU time, which other programs on the machine disturb least."""
    start = time.process_time()
    result = work()  # freed after the clock stops
    return (time.process_time() - start) * 1000, result


def measure(name):
    baseline = take()
    rounds, deadline = [], time.monotonic() + 2
    while len(rounds) < 5 or time.monotonic() < deadline:
        ours, snapshot = milliseconds(take)
        comparing, changes = milliseconds(lambda snapshot=snapshot: diff(baseline, snapshot))
        assert not changes
        rounds.append((ours, comparing, milliseconds(lambda: SceneExtractor.extract(bpy.context))[0]))
    ours, comparing, theirs = map(median, zip(*rounds, strict=True))
    tracemalloc.start()
    take()
    peak = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    print(f"{name:14}{ours:12.1f}{theirs:12.1f}{theirs / ours:8.1f}x{comparing:10.2f}{peak:10.1f}", flush=True)


def main(names):
    bpy.ops.wm.open_mainfile(filepath=str(FIXTURES / "stage.blend"))
    print(f"Blender {bpy.app.version_string}; the first snapshot of a process takes {milliseconds(take)[0]:.0f} ms")
    print(f"{'scene':14}{'snapshot ms':>12}{'blendiff ms':>12}{'ratio':>9}{'diff ms':>10}{'peak MB':>10}")
    for name in names:
        if name in SCENES:
            build(name)
        else:
            bpy.ops.wm.open_mainfile(filepath=str(FIXTURES / name))
        measure(name)


if __name__ == "__main__":
    main(sys.argv[1:] or ["stage.blend", "rig.blend", "studio.blend", *SCENES])
