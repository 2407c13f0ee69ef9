"""The server, the add-on and Blender each get an environment of their own."""

import runpy
import shutil
import sys
from contextlib import closing

import pytest

from blendcheck.model.config import load
from blendcheck.model.errors import CannotRun
from blendcheck.sandbox import blenders, cache, environments, mirror
from blendcheck.session.host import Host

PYPROJECT = """
[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]
[project]
name = "shape"
version = "1"
scripts = { shape-mcp = "entry:main" }
"""
ENTRY = """
import importlib.util, sys, relay
def main():
    assert not importlib.util.find_spec("pydantic")
    for line in sys.stdin:
        print(relay.answer(line), flush=True)
"""
IMPORTS = """
import importlib.util, numpy, requests, helper
assert not any(map(importlib.util.find_spec, ["mcp", "pydantic", "pytest"]))
"""


@pytest.fixture(autouse=True)
def own_cache(project, monkeypatch):
    for name in (cache.VARIABLE, "BLENDCHECK_TEST_SECRET"):
        monkeypatch.setenv(name, project.env[name])


def test_each_side_has_its_own_packages_and_a_build_changes_nothing_of_the_users(project, capfd):
    folder = project.with_namespaces().assemble("legacy", None).folder
    shutil.copy(project.specimens / "shapes" / "backend.py", folder)
    wheel = folder / runpy.run_path(str(folder / "backend.py"))["write_wheel"](folder, "helper", {"helper.py": ""})
    texts = {"pyproject.toml": PYPROJECT, "entry.py": ENTRY, "home.txt": str(folder), ".env": "", "imports.py": IMPORTS}
    for name, text in texts.items():
        (folder / name).write_text(text)
    server = "command = ['shape-mcp']\nproject = '.'"
    project.configure(server=server, addon="imports.py", blender=f"requirements = ['helper @ {wheel.as_uri()}']")
    before = set(folder.rglob("*"))

    def tools():
        with closing(Host(load(folder / "blendcheck.toml"))) as host:
            return [tool["name"] for tool in host.connect().list_tools()]

    assert tools() == ["list_objects", "add_empty"]
    assert set(folder.rglob("*")) == before
    assert capfd.readouterr().err.count("once") == 2

    (folder / "relay.py").write_text((folder / "relay.py").read_text().replace("add_empty", "add_null"))
    assert tools() == ["list_objects", "add_null"]
    assert capfd.readouterr().err == ""


def test_a_build_that_fails_says_why_and_is_not_kept(project):
    (project.folder / "pyproject.toml").write_text(PYPROJECT)
    (project.folder / "backend.py").write_text("raise SystemExit('no compiler')")
    for _ in range(2):
        with pytest.raises(CannotRun, match=r"(?s)cannot build the server's environment.*no compiler"):
            environments.for_server(project.folder, project.folder, [], namespaces=True)


def test_the_copy_follows_the_project_and_keeps_what_a_build_added(tmp_path_factory):
    source, copy = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("cache") / "copy"
    for name in ("kept.py", "gone.py", "venv/pyvenv.cfg", ".git/HEAD", ".env.local"):
        (source / name).parent.mkdir(exist_ok=True)
        (source / name).write_text("")
    mirror.refresh(source, copy)
    (copy / "built").touch()
    (source / "gone.py").unlink()
    (source / "kept.py").write_text("edited")
    mirror.refresh(source, copy)
    assert {path.name: path.read_text() for path in copy.iterdir()} == {"kept.py": "edited", "built": ""}


def test_the_installed_blender_is_not_fetched_and_a_bad_version_is_refused(project):
    if installed := blenders.installed():
        assert blenders.python_with(".".join(installed.split(".")[:2])) == sys.executable
    with pytest.raises(CannotRun, match="too old"):
        blenders.python_with("4.2")
    assert "not a version of Blender" in project.configure().run("check", "--blender-version=latest").err


@pytest.mark.clients
def test_one_report_shows_where_two_blenders_differ(project):
    bridge = project.assemble("legacy", "toolsets").folder / "shape" / "bridge.py"
    bridge.write_text(bridge.read_text().replace("bpy.ops.ed.", "bpy.app.version < (5, 0) and bpy.ops.ed."))
    versions = ("--blender-version=4.5", "--blender-version=5.0")
    outcome = project.with_namespaces().check(*versions, "--tool=add_empty", "--check=undo-step", "--check=main-thread")
    told = [(result["check"], result["status"], result["case"][:16]) for result in outcome.results()]
    assert sorted(told) == [
        ("main-thread", "pass", "generated"),
        ("undo-step", "fail", "generated on 5.0"),
        ("undo-step", "pass", "generated on 4.5"),
    ]
    assert (outcome.code, "differ on 1 result" in outcome.out) == (1, True)
    assert outcome.results(check="undo-step")[1]["findings"][0]["rerun"].endswith("--blender-version 5.0")
