"""A run uses all cores by default, unless its workers could meet."""

import os

import pytest

from blendcheck.commands.workers import default_count
from blendcheck.model.config import load
from blendcheck.model.options import Options

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
pytestmark = pytest.mark.skipif(CORES < 2, reason="this process has one core")
FIXED_PORT = "command = ['front']"


def count(project, extra="", server=None, **options):
    return default_count(load(project.configure(extra, server=server).folder / "blendcheck.toml"), Options(**options))


def test_a_large_run_gets_several_workers_and_a_small_one_gets_one(project):
    assert count(project) > 1
    assert count(project, tool=["create_*"]) > 1
    assert count(project, tool=list("abcdefgh")) == 2
    assert count(project, tool=["move_object"]) == count(project, changed=True) == 1


@pytest.mark.parametrize("setting", ["namespaces = false", "network = true"])
def test_a_fixed_port_on_the_machines_network_gets_one_worker(project, setting):
    assert count(project, f"[sandbox]\n{setting}", FIXED_PORT) == 1
    assert count(project, f"[sandbox]\n{setting}") > 1


def test_a_fixed_port_is_no_obstacle_in_namespaces_but_a_shared_folder_is(project):
    assert count(project.with_namespaces(), server=FIXED_PORT) > 1
    assert count(project, "[sandbox]\nfolders = ['.']") == 1
