"""Changing any writable property shows in a snapshot."""

import subprocess
from pathlib import Path

import pytest

from ..blender import project_python

ROOT = Path(__file__).parents[2]
DATA = ROOT.parent / "shared" / "data" / "blend"


def sweep(*arguments):
    result = subprocess.run(
        [project_python(), ROOT / "benchmarks" / "sweep.py", *arguments], capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_a_sample_of_the_fixtures():
    report = sweep(
        "--sample",
        "250",
        "--seed",
        "1",
        *(ROOT / "fixtures" / "blend" / name for name in ("rig.blend", "studio.blend")),
    )
    assert int(report.split()[0]) > 400
    assert "100.000%" in report


@pytest.mark.long
@pytest.mark.skipif(not DATA.is_dir(), reason="the outside .blend files are absent")
def test_every_property_of_real_files():
    assert "snapshot crashed" not in sweep(DATA)
