"""Runs the checks in `inside/`, which import bpy, in a child process each."""

import os
import subprocess
from pathlib import Path

import pytest

from ..blender import project_python

INSIDE = Path(__file__).parent / "inside"
DATA = Path(__file__).parents[3] / "shared" / "data" / "blend"


def run(script, home):
    env = os.environ | {"PYTHONPATH": str(INSIDE), "BLENDER_USER_RESOURCES": str(home), "BLEND_FOLDER": str(DATA)}
    command = [project_python(), "-m", "pytest", "-q", "-p", "scene", "-p", "no:cacheprovider", "--noconftest", script]
    child = subprocess.run(
        command, env=env | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}, capture_output=True, text=True, errors="replace"
    )
    assert child.returncode == 0, child.stdout[-8000:] + child.stderr[-2000:]


@pytest.mark.parametrize("name", ["complete", "quiet", "readable", "shortcuts"])
def test_snapshots_are(name, tmp_path):
    run(INSIDE / f"{name}.py", tmp_path)


@pytest.mark.long
@pytest.mark.skipif(not DATA.is_dir(), reason="the outside .blend files are absent")
def test_real_files_give_no_false_differences(tmp_path):
    run(INSIDE / "real_files.py", tmp_path)
