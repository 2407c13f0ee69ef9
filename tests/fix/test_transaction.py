"""Runs the checks in `inside/`, which import bpy, in a child process each."""

import os
import subprocess
from pathlib import Path

import pytest

from ..blender import project_python

INSIDE = Path(__file__).parent / "inside"
PATH = os.pathsep.join(map(str, (INSIDE, INSIDE.parents[1] / "state" / "inside")))


def run(script, home, *options, seeds="0 1"):
    env = os.environ | {"PYTHONPATH": PATH, "BLENDER_USER_RESOURCES": str(home), "SEEDS": seeds}
    command = [project_python(), "-m", "pytest", "-q", "-p", "scene", "-p", "no:cacheprovider", "--noconftest"]
    child = subprocess.run(
        [*command, INSIDE / script, *options],
        env=env | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
        errors="replace",
    )
    assert child.returncode == 0, child.stdout[-8000:] + child.stderr[-2000:]


def test_corners_and_a_sample_of_calls(tmp_path):
    run("corners.py", tmp_path, INSIDE / "calls.py", "-k", "corners or boolean or read")


@pytest.mark.long
def test_every_call(tmp_path):
    run("calls.py", tmp_path)


@pytest.mark.long
def test_sequences(tmp_path):
    run("sequences.py", tmp_path, seeds="0 25")
