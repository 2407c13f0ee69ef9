"""Times `blendcheck check` and the pytest API beside what starting Blender costs."""

import compileall
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import tomllib
from pathlib import Path

import tomli_w

from blendcheck.model.config import BUILT_IN_FIXTURES, REFERENCE_ROOT

ROUNDS = 5
BLENDCHECK = [sys.executable, "-m", "blendcheck"]
CHECK = [*BLENDCHECK, "check", "--reference"]
OPEN = f"import bpy; bpy.ops.wm.open_mainfile(filepath={str(BUILT_IN_FIXTURES / 'stage.blend')!r})"
SWEEP = ["--check=rollback", "--exhaustive", "--json=sweep.json"]
RIG_TOOL = "armature_create_with_bones"
BONES = [{"name": f"Bone{number}", "head": [0, 0, number], "tail": [0, 0, number + 1]} for number in range(100)]


def seconds(command, cwd):
    started = time.perf_counter()
    subprocess.run(command, cwd=cwd, check=True, capture_output=True)
    return time.perf_counter() - started


def side_by_side(commands, cwd, rounds=ROUNDS):
    """The median time of each command. They take turns, so that load on the machine hits all alike."""
    times = [[seconds(command, cwd) for command in commands] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def verdicts(path):
    return [
        (r["tool"], r["check"], r["case"], r["status"], r["findings"]) for r in json.loads(path.read_text())["results"]
    ]


def big_rig(folder):
    """The reference server's config, with one large case."""
    config = tomllib.loads((REFERENCE_ROOT / "blendcheck.toml").read_text())
    config["tools"] = {RIG_TOOL: {"cases": [{"arguments": {"name": "Hero", "bones": BONES}}]}}
    (path := folder / "rig.toml").write_text(tomli_w.dumps(config))
    return path


def fault_points(title, command, folder):
    fresh, sweep = side_by_side([[sys.executable, "-c", OPEN], [*command, *SWEEP]], folder)
    points = json.loads((folder / "sweep.json").read_text())["faultPoints"]
    print(
        f"{title:<31} {sweep / points * 1000:6.1f} ms for each of {points} fault points: "
        f"1/{fresh * points / sweep:.0f} of a new Blender's {fresh:.2f} s (target 1/60)"
    )


def main(folder):
    for package in ("conformance", "server"):  # as an install does
        compileall.compile_dir(REFERENCE_ROOT / package, quiet=1)
    tools = ("object_list", "object_create", "bone_rename_with_refs", "batch")
    starts = [[sys.executable, "-c", "import bpy"], [*BLENDCHECK, "--help"]]
    bare, helping, *single = side_by_side([*starts, *([*CHECK, "--tool", tool] for tool in tools)], folder)
    print(f"python -c 'import bpy'          {bare:6.2f} s")
    print(f"blendcheck --help               {helping:6.2f} s")
    for tool, taken in zip(tools, single, strict=True):
        print(f"check {tool:<25} {taken:6.2f} s  {taken / bare:5.1f} x import bpy (target 3)")
    bare, whole = side_by_side([starts[0], CHECK], folder)
    print(f"check, the reference server     {whole:6.2f} s  {whole / bare:5.1f} x import bpy (target 30)")
    fault_points("every tool and mode", [*CHECK, "--all-modes"], folder)
    fault_points("the same, two workers", [*CHECK, "--all-modes", "-n2"], folder)
    fault_points("a rig of 100 bones", [*BLENDCHECK, "check", "--config", big_rig(folder), "--tool", RIG_TOOL], folder)

    long_run = [*CHECK, "--exhaustive", "--all-modes"]
    one, two = side_by_side([[*long_run, "--json=one.json"], [*long_run, "--json=two.json", "-n2"]], folder, 2)
    same = verdicts(folder / "one.json") == verdicts(folder / "two.json")
    print(f"a long run, 1 and 2 workers     {one:6.2f} s and {two:.2f} s  {one / two:.2f} x (target 1.6)")
    print(f"the same findings from both     {same}")

    shutil.copytree(REFERENCE_ROOT / "examples" / "composite", folder / "composite")
    (api,) = side_by_side([[sys.executable, "-m", "pytest"]], folder / "composite")
    print(f"pytest, the guide's two tests   {api:6.2f} s  {api / bare:5.1f} x import bpy")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
