"""Times `blendcheck check` beside an earlier commit, in turns.

python benchmarks/bench_check.py [--rounds N] [tools|large|skinned|animated]...
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

import baseline
import corpus
import tomli_w

PEER, FRONT = "blenderwright", baseline.BUILD / "front"
SCENES = ("large", "skinned", "animated")
# Every ninth tool, by name.
TOOLS = """
    add_collision add_force_field add_rigid_body analyze_mesh_quality bisect_mesh check_3d_printability create_camera
    create_light_rig create_text delete_scene enter_sculpt_mode get_geometry_node_tree insert_keyframe
    list_blend_contents list_procedural_patterns make_single_user mark_sharp parent_mesh_to_armature
    remove_color_ramp_element render_animation select_linked set_camera_property set_edge_crease set_handle_type
    set_material_color set_particle_velocity set_rotation set_shape_key set_world_sky subdivide_mesh
"""
# The baseline also has `chains`. On the large scene that alone would take minutes, so only the many tools get it.
OLD_CHECKS = """
    refs-match refs-resolve undo-step rollback failure-modes snapshot envelope main-thread context annotations
    composite batch
"""
# The baseline's report has no number of calls, so they are counted where it sends them.
COUNTING = """
import json, pathlib, sys
from blendcheck.cli import main
from blendcheck.lab import Lab

calls, send = [], Lab._send
Lab._send = lambda *arguments, **keywords: calls.append(1) or send(*arguments, **keywords)
code = main()
if (report := pathlib.Path("report.json")).exists():
    report.write_text(json.dumps(json.loads(report.read_text()) | {"calls": len(calls)}))
sys.exit(code)
"""


# The baseline makes no namespaces, and the peer is other people's code.
CONFINED = ["unshare", "-Urnpf", "--mount-proc", "sh", "-c", 'ip link set lo up && "$@"', "-"]
# Both commits read this config.
CONFIG = {
    "server": {"command": [str(FRONT / "bin" / "blenderwright")], "env": {"BLENDERWRIGHT_PORT": "{port}"}},
    "blender": {"addon": str(corpus.PEERS / PEER / "src" / "addon"), "start": "addon.server.start_server(port=port)"},
    "dialect": {},
}
SCENE_TOOL, SCENE_ARGUMENTS = "set_location", {"object_name": "Rig", "location": [1, 2, 3]}


class Cost(NamedTuple):
    wall: float
    cpu: float  # of blendcheck, Blender and the server together
    megabytes: float  # the peak of the largest process
    calls: float


def cost(command):
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as log:
        started = time.perf_counter()
        env = os.environ | {"BLENDCHECK_CACHE": folder}  # No run may profit from an earlier one.
        child = subprocess.Popen([*command, "--json=report.json"], cwd=folder, env=env, stdout=log, stderr=log)
        _, status, usage = os.wait4(child.pid, 0)
        wall, child.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
        report = Path(folder, "report.json")
        if child.returncode not in (0, 1) or not report.exists():
            log.seek(0)
            sys.exit(log.read().decode(errors="replace")[-3000:])
        megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        return Cost(wall, usage.ru_utime + usage.ru_stime, megabytes, json.loads(report.read_text())["calls"])


def in_turns(commands, rounds):
    """The median cost of each command. They take turns, so that load on the machine hits all alike."""
    costs = [[shown(title, cost(command)) for title, command in commands.items()] for _ in range(rounds)]
    return [Cost(*map(median, zip(*column, strict=True))) for column in zip(*costs, strict=True)]


def shown(title, spent):
    wall, cpu, megabytes, calls = spent
    each = f"{wall / calls * 1000:7.1f} ms a call ({cpu / calls * 1000:.1f} CPU)"
    print(f"  {title:<24}{wall:7.1f} s ({cpu:5.1f} CPU){megabytes:7,.0f} MB{calls:7,} calls {each}", flush=True)
    return spent


def ratio(title, before, now, target, scale=1):
    wall, cpu = before.wall / now.wall * scale, before.cpu / now.cpu * scale
    print(f"  {title}: {wall:.1f} times faster ({cpu:.1f} by CPU time); target {target}", flush=True)


def flags(name, words):
    return [f"--{name}={word}" for word in words.split()]


def install_peer():
    version = corpus.CORPUS[PEER]["version"]
    corpus.fetch(PEER, version)
    baseline.install(FRONT, f"{PEER}=={version}")


def check_command(python, program, scene):
    """`blendcheck check` on the peer. With a scene, it has one case there."""
    config = CONFIG
    if scene:
        blender = CONFIG["blender"] | {"fixtures": [str(scene)]}
        config = CONFIG | {"blender": blender, "tools": {SCENE_TOOL: {"cases": [{"arguments": SCENE_ARGUMENTS}]}}}
    (file := python.parents[1] / f"{scene.stem if scene else 'tools'}.toml").write_text(tomli_w.dumps(config))
    return [python, *program, "check", f"--config={file}"]


def many_tools(old, new, rounds):
    print(f"{len(TOOLS.split())} tools of blenderwright")
    tools = flags("tool", TOOLS)
    commands = {
        baseline.COMMIT: [*old, *tools],
        "its checks, one worker": [*new, *tools, *flags("check", f"{OLD_CHECKS} chains"), "-n1"],
        "a default run": [*new, *tools],
    }
    before, alike, default = in_turns(commands, rounds)
    ratio("a call", before, alike, target=3, scale=alike.calls / before.calls)
    ratio("a default run", before, default, target=1)


def one_tool(old, new, rounds, scene):
    print(f"{SCENE_TOOL} on the {scene.stem} scene")
    options = [f"--tool={SCENE_TOOL}", *flags("check", OLD_CHECKS)]
    commands = {baseline.COMMIT: [*old, *options], "its checks, one worker": [*new, *options, "-n1"]}
    before, now = in_turns(commands, rounds)
    ratio(f"the run, in {now.megabytes / before.megabytes:.0%} of the memory", before, now, target=4)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=["tools", *SCENES], help=f"tools, {', '.join(SCENES)}")
    parser.add_argument("--rounds", type=int, default=1)
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - {"tools", *SCENES}:
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    install_peer()
    before, now = baseline.pythons()
    for part in arguments.parts:
        scene = baseline.scene(now, part) if part in SCENES else None
        old = [*CONFINED, *check_command(before, ["-c", COUNTING], scene)]
        new = check_command(now, ["-m", "blendcheck"], scene)
        if scene:
            one_tool(old, new, arguments.rounds, scene)
        else:
            many_tools(old, new, arguments.rounds)


if __name__ == "__main__":
    main()
