"""Times a snapshot beside an earlier commit's and blendiff's extraction, in turns: `bench_snapshot.py [SCENE]...`

A scene is a built-in fixture, such as `stage.blend`, or one of `snapshot_scenes.py`.
"""

import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import baseline

WORKER = Path(__file__).with_name("snapshot_worker.py")
SCENES = ("stage.blend", "studio.blend", "small", "medium", "large", "skinned", "animated")
ROUNDS = 3  # after the first, which is shown apart


def milliseconds(worker):
    """The CPU time and the wall time of one more reading."""
    print(file=worker.stdin, flush=True)
    for line in worker.stdout:
        if line.startswith("took "):
            return [float(seconds) * 1000 for seconds in line.split()[1:]]
    sys.exit(f"{worker.args} ended early")


def measure(file, readers):
    with ExitStack() as stack:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        workers = [
            stack.enter_context(subprocess.Popen([python, WORKER, file, how], **pipes)) for python, how in readers
        ]
        first, *later = [[milliseconds(worker) for worker in workers] for _ in range(1 + ROUNDS)]
    now, before, blendiff = ([*map(median, zip(*times, strict=True))] for times in zip(*later, strict=True))
    times = "".join(f"{f'{cpu:,.1f} ({wall:,.1f})':>20}" for cpu, wall in (first[0], now, before, blendiff))
    print(f"{file.stem:10}{times}{before[0] / now[0]:9.1f}x{blendiff[0] / now[0]:9.1f}x", flush=True)


def main(names):
    before, now = baseline.pythons()
    readers = [(now, "blendcheck.probe.snapshots.capture"), (before, "blendcheck.state.capture"), (now, "blendiff")]
    print("Milliseconds of CPU time (and of wall time). The target is 2x blendiff on skinned and animated.")
    titles = "".join(f"{title:>20}" for title in ("first", "repeated", baseline.COMMIT, "blendiff"))
    print(f"{'scene':10}{titles}{baseline.COMMIT:>10}{'blendiff':>10}")
    for name in names:
        is_fixture = name.endswith(".blend")
        measure(baseline.ROOT / "fixtures" / "blend" / name if is_fixture else baseline.scene(now, name), readers)


if __name__ == "__main__":
    main(sys.argv[1:] or SCENES)
