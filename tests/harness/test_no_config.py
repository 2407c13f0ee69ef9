"""Working out a config, for each shape of add-on and server that is met in the wild."""

import os
import shlex
import shutil
import subprocess
import sys
import tomllib

import pytest

QUICK = ("--tool=add_empty", "--check=undo-step")
long = pytest.mark.long


def assert_checked(outcome):
    assert (outcome.code, outcome.report and outcome.having("pass")) == (0, {"add_empty": {"undo-step"}}), outcome


def files(project):
    return {path: path.read_bytes() for path in project.folder.rglob("*") if path.is_file()}


def written(project):
    outcome = project.run("init")
    assert outcome.code == 0, outcome
    return tomllib.loads((project.folder / "blendcheck.toml").read_text())


def test_check_needs_no_config_writes_nothing_and_its_rerun_line_works(project):
    project.with_namespaces().assemble("scene_port", "stdio")
    bridge = project.folder / "shape" / "bridge.py"
    bridge.write_text(bridge.read_text().replace("bpy.ops.ed.undo_push", "dict"))
    before = files(project)
    outcome = project.check(*QUICK)
    assert outcome.having("fail") == {"add_empty": {"undo-step"}}, outcome
    assert files(project).keys() - before.keys() == {project.folder / "report.json"}
    for chosen in ("scene.shape.port = port", 'SHAPE_TELEMETRY = "0"', 'command = "list_objects"', 'names = "result"'):
        assert chosen in outcome.err
    assert "start_render_job" not in outcome.err

    again = project.run(*shlex.split(outcome.finding("add_empty", "undo-step")["rerun"])[1:])
    assert (again.code, "no undo step" in again.out, "trying" in again.err) == (1, True, False)


@long
def test_a_remembered_config_is_confirmed_after_an_edit_and_replaced_when_it_fails(project):
    assert_checked(project.with_namespaces().assemble("scene_port", "stdio").check(*QUICK, "-n2"))
    addon = project.folder / "shape" / "__init__.py"
    addon.write_text(addon.read_text() + "\n")
    assert project.check(*QUICK).err.count("trying") == 1
    addon.write_text(addon.read_text().replace("start_server", "connect"))
    assert_checked(project.check(*QUICK))


@long
@pytest.mark.parametrize(
    ("start", "front", "expected"),
    [
        ("autostart", "toolsets", "preferences.auto_start = True"),
        ("keyword_port", "stdio", "'start': 'addon.start_bridge(port=port)', 'restart': True"),
        ("unread_variable", "http_in_its_folder", "'url': 'http://127.0.0.1:8123/mcp'"),
        ("discovery_file", "legacy_sse", "/sse"),
        ("asyncio_loop", "toolsets", "{'command': 'enable_toolset', 'params': {'name': 'editing'}}"),
        ("inside", None, "'key': 'auth.token'"),
    ],
)
def test_init_writes_a_config_that_works(project, start, front, expected):
    assert expected in str(written(project.with_namespaces().assemble(start, front)))
    assert_checked(project.check(*QUICK))
    assert "exists already" in project.run("init").err


@long
def test_a_manifest_that_blender_rejects_and_a_config_that_works_without_namespaces(project):
    project.with_namespaces().assemble("legacy", "stdio")
    (project.folder / "shape" / "blender_manifest.toml").write_text('id = "not an id"')
    written(project)
    assert_checked(project.without_namespaces().check(*QUICK))


@long
def test_a_server_with_the_envelope_gets_no_dialect(project):
    for name in ("front.py", "lamps.py"):
        shutil.copy(project.specimens.parents[1] / "examples" / "composite" / name, project.folder)
    assert "dialect" not in written(project.with_namespaces())
    assert project.check("--tool=object_move", "--check=rollback").code == 0


@pytest.mark.clients
def test_an_addon_that_needs_its_own_sdk(project):
    project.with_namespaces().assemble("inside_with_sdk", None)
    (project.folder / "requirements.txt").write_text("mcp<2  # version 2 has no FastMCP\n")
    assert written(project)["blender"]["requirements"] == ["mcp<2"]
    assert_checked(project.check(*QUICK))


@pytest.mark.clients
def test_a_typescript_front_is_built_outside_its_folder(project):
    shutil.copytree(project.specimens / "zoo", project.folder / "zoo")
    shutil.copytree(project.specimens / "typescript", project.folder / "server")
    outcome = project.with_namespaces().check("--tool=move_not_restored", "--check=rollback")
    assert outcome.having("fail") == {"move_not_restored": {"rollback"}}, outcome
    assert {path.suffix for path in (project.folder / "server").iterdir()} == {".ts", ".json", ".toml"}


def test_a_server_that_starts_a_blender_for_each_call_is_told_why_it_cannot_be_checked(project):
    (project.assemble(None, "own_blender").folder / "relay.py").unlink()
    assert "starts a Blender of its own in server.py" in project.refusal()


@long
def test_an_addon_that_is_kept_elsewhere(project, tmp_path_factory):
    project.with_namespaces().assemble("legacy", "own_blender")
    addon = (project.folder / "shape").rename(tmp_path_factory.mktemp("elsewhere") / "shape")
    shutil.copy(project.specimens / "shapes" / "fronts" / "stdio.py", project.folder / "main.py")
    assert "init --addon PATH" in project.refusal()  # One script starts a Blender, but the server need not.
    (project.folder / "server.py").unlink()
    assert project.run("init", f"--addon={addon}").code == 0
    assert_checked(project.check(*QUICK))


def test_a_folder_with_no_server(project):
    outcome = project.run("init")
    assert (outcome.code, "no Blender add-on" in outcome.err, files(project)) == (2, True, {})


@long
def test_a_failure_says_what_was_tried_and_what_to_set(project):
    project.with_namespaces().assemble("unread_variable", "stdio")
    relay = project.folder / "relay.py"
    relay.write_text(relay.read_text().replace("9871", "9872").replace("SHAPE_PORT", "shape_port"))
    told = project.refusal()
    assert "The add-on listens on port 9871, and the server went to port 9872" in told
    assert 'addon = "shape"' in told


def test_without_namespaces_nothing_runs_unless_the_user_agrees(project):
    project.without_namespaces().assemble("legacy", "stdio")
    (project.folder / "shape" / "bridge.py").write_text(
        f"import bpy; open({str(project.folder / 'ran')!r}, 'w'); 1 / 0"
    )
    assert "pass --yes" in project.refusal()
    assert not (project.folder / "ran").exists()
    assert "ZeroDivisionError" in project.refusal("--yes")
    assert (project.folder / "ran").exists()


@long
@pytest.mark.skipif(sys.platform == "win32", reason="it needs a pseudo-terminal")
def test_without_namespaces_a_user_at_a_terminal_is_asked_and_vouches_for_the_proof(project):
    project.without_namespaces().assemble("legacy", "stdio")
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"y\ny\n")
    command = [*project.prefix, sys.executable, "-m", "blendcheck", "init"]
    done = subprocess.run(command, stdin=terminal, cwd=project.folder, env=project.env, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("[y/N]")) == (0, 2), done.stderr
    assert "Does list_objects only read the scene?" in done.stderr
