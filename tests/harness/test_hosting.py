"""The shapes that servers and add-ons come in."""

import shutil
import subprocess
import zipfile

import pytest

from ..blender import bare_python

QUICK = ("--tool=move_object", "--check=rollback")
START_HOOK = """def register():
    pass
def go():
    import bpy
    assert not bpy.app.background and __name__.startswith("bl_ext.")"""
MANIFEST = """schema_version = "1.0.0"
id = "zoo"
version = "1.0.0"
name = "Zoo"
tagline = "Specimens"
maintainer = "blendcheck"
type = "add-on"
blender_version_min = "4.2.0"
license = ["SPDX:MIT"]
"""


def assert_checked(outcome):
    assert outcome.code == 0, outcome
    assert outcome.report["faultPoints"] == 1


def test_a_zipped_extension_is_known_by_its_id_and_is_told_that_it_has_a_window(project):
    with zipfile.ZipFile(project.folder / "zoo-1.0.zip", "w") as archive:
        for source in (project.specimens / "zoo").glob("*.py"):
            text = source.read_text(encoding="utf-8")
            if source.name == "__init__.py":
                text = text.replace("def register():", START_HOOK)
            archive.writestr(source.name, text)
        archive.writestr("blender_manifest.toml", MANIFEST)
    assert_checked(project.configure(addon="zoo-1.0.zip", blender="start = 'zoo:go'").check(*QUICK))


def test_a_server_inside_blender_behind_a_gateway(project):
    server = "url = 'http://127.0.0.1:{port}/mcp'\ngateway = { tool = 'invoke', catalog = { command = 'catalog' } }"
    env = "env = { ZOO_PORT = '{port}', ZOO_TOOLS = 'correct', ZOO_GATEWAY = 1 }"
    assert_checked(project.configure(server=server, blender=f"{env}\npython = '{bare_python()}'").check(*QUICK))


def test_a_fixture_is_a_copy_and_keeps_its_relative_links(project):
    build = """
import bpy, os
bpy.ops.wm.read_factory_settings(use_empty=True)
parts = bpy.data.collections.new("Parts")
parts.use_fake_user = True
parts.objects.link(bpy.data.objects.new("Linked", None))
os.mkdir("parts"); os.mkdir("scenes")
bpy.ops.wm.save_as_mainfile(filepath=os.path.abspath("parts/library.blend"))
bpy.ops.wm.read_factory_settings()
with bpy.data.libraries.load(os.path.abspath("parts/library.blend"), link=True) as (_, wanted):
    wanted.collections = ["Parts"]
bpy.context.scene.collection.children.link(wanted.collections[0])
bpy.ops.wm.save_as_mainfile(filepath=os.path.abspath("scenes/own.blend"))
bpy.ops.file.make_paths_relative()
bpy.ops.wm.save_mainfile()
"""
    subprocess.run([bare_python(), "-c", build], cwd=project.folder, check=True, capture_output=True)
    scene = project.folder / "scenes" / "own.blend"
    saved = scene.read_bytes()
    cases = """
[tools.overwrite_fixture]
cases = [{}]
[tools.modifier_add]  # Without the library, Parts would be empty and there would be no such object.
cases = [{ arguments = { objectName = "Linked", settings = {} } }]
[tools.move_object]
cases = [{ arguments = { objectName = "Cube", location = [1, 2, 3] } }]
"""
    project.configure(cases, tools="correct unruly", blender="fixtures = ['scenes/own.blend']")
    outcome = project.check(
        "--tool=overwrite_fixture", "--tool=move_object", "--tool=modifier_add", "--check=main-thread"
    )
    assert outcome.having("pass").keys() == {"overwrite_fixture", "move_object"}, outcome
    assert "Linked is linked from a library" in outcome.results("modifier_add")[0]["message"]
    assert scene.read_bytes() == saved


@pytest.mark.clients
def test_a_typescript_front_from_config_alone(project):
    shutil.copytree(project.specimens, project.folder, dirs_exist_ok=True)
    folder = project.folder / "typescript"
    subprocess.run([shutil.which("npm"), "install", "--no-audit", "--no-fund"], cwd=folder, check=True)
    compiler = ["node", "node_modules/typescript/bin/tsc", "--module", "nodenext", "--target", "es2022", "--noCheck"]
    subprocess.run([*compiler, "front.ts"], cwd=folder, check=True)
    outcome = project.check("--config=typescript/blendcheck.toml")
    assert outcome.having("fail", "untested", "error") == {"move_not_restored": {"rollback"}}
    assert [tool["name"] for tool in outcome.report["tools"] if not tool["exercised"]] == ["quit_blender"]
