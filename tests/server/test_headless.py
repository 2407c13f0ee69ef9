"""The server with a Blender of its own."""

import random
import shutil
import subprocess
import threading
import time

import psutil
import pytest

from .support import FIXTURES, REAL_FILES, SERVER, UP, Client, blender_of, environment, kill_blender, step, wait_for


def left_in(folder):
    return sorted(file.name for file in folder.iterdir() if file.is_file())


@pytest.fixture
def start(tmp_path):
    (tmp_path / "temp").mkdir()
    env = {**environment(tmp_path), "TMPDIR": str(tmp_path / "temp")}
    return lambda *options: Client(tmp_path, env, *options)


def test_a_file_opens_without_its_scripts_and_is_saved(start, artist, tmp_path):
    scene = tmp_path / "scène.blend"
    artist(f"""
        script = D.texts.new('run.py'); script.write("open('ran', 'w')"); script.use_module = True
        bpy.ops.wm.save_as_mainfile(filepath={str(scene)!r}, copy=True)
    """)
    with start("--file", scene.name) as client:
        client.ok("object_delete", objectName="Cube")
        client.ok("undo")
        assert "Cube" in client.names()
        client.ok("redo")
        client.ok("scene_save")
    assert left_in(tmp_path) == ["scène.blend"]
    assert list(tmp_path.rglob(".blendcheck-journal-*")) == []
    artist.load(scene)
    assert artist("= D.objects.keys()") == ["Floor", "Rig", "Target"]


def test_every_acknowledged_call_survives_blender_and_the_client(start, artist, tmp_path):
    shutil.copy(FIXTURES / "stage.blend", tmp_path)
    (tmp_path / "stage.recovery.blend").write_text("from an earlier day")
    with start("--file", "stage.blend") as client:
        client.ok("object_delete", objectName="Cube")
        client.ok("object_create", name="Undone", type="EMPTY")
        client.ok("undo")
        client.ok("object_create", name="Saved", type="CUBE")
        client.ok("scene_save")
        client.ok("bone_add", objectName="Rig", boneName="Tip", **UP)
        kill_blender(client)
        assert "restarted" in client.ok("material_assign", objectName="Saved", materialName="Paint")["warnings"][0]
        assert client.names() == ["Floor", "Rig", "Saved", "Target"]
        assert client.ok("scene_inspect")["data"]["file"] == str(tmp_path / "stage.blend")
        kill_blender(client)
    assert (tmp_path / "stage.recovery.blend").read_text() == "from an earlier day"
    artist.load(tmp_path / "stage.recovery-2.blend")
    assert artist("= D.objects['Saved'].active_material.name, len(D.armatures['Rig'].bones)") == ["Paint", 3]


def test_a_tool_can_load_numpy_while_the_worker_waits_for_its_front(start, tmp_path):
    shutil.copy(FIXTURES / "stage.blend", tmp_path)
    with start("--file", "stage.blend") as client:
        client.ok("mesh_skin", objectName="Cube", rig={"objectName": "Rig"})


@pytest.mark.parametrize("end", ["terminate", "kill"])
def test_a_server_that_is_ended_leaves_a_recovery_file(start, artist, tmp_path, end):
    with start() as client:
        client.refused("INVALID_PARAMS", "scene_save")
        client.ok("object_create", name="Unsaved", type="CUBE")
        getattr(client.process, end)()
        wait_for((tmp_path / "untitled.recovery.blend").exists)
    artist.load(tmp_path / "untitled.recovery.blend")
    assert artist("= D.objects.keys()") == ["Unsaved"]


@pytest.mark.long
def test_a_call_that_hangs_is_dropped_whole(start):
    with start("--timeout", "1.5") as client:
        wait_for(lambda: client.call("object_list")["ok"])
        client.ok("object_create", name="Kept", type="EMPTY")
        blender_of(client).suspend()
        client.refused("BLENDER_RESTARTED", "object_create", name="Dropped", type="EMPTY")
        wait_for(lambda: client.call("object_list")["ok"])
        assert client.names() == ["Kept"]


def test_a_file_that_is_no_scene_is_named_in_the_reply(start, tmp_path):
    (tmp_path / "notes.blend").write_text("not a scene")
    with start("--file", "notes.blend") as client:
        assert "notes.blend" in client.refused("BLENDER_UNAVAILABLE", "object_list")["message"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--file", "nope.blend"], "nope.blend"),
        (["--http", "70000"], "65535"),
        (["--connect", "--file", "a"], "not allowed"),
    ],
)
def test_bad_options_exit_2_with_the_cause(tmp_path, options, cause):
    ended = subprocess.run([*SERVER, *options], cwd=tmp_path, capture_output=True, text=True, input="")
    assert (ended.returncode, ended.stdout) == (2, "")
    assert cause in ended.stderr


@pytest.mark.long
@pytest.mark.skipif(not REAL_FILES.exists(), reason=f"{REAL_FILES} is absent")
def test_relative_library_paths_survive_a_restart(start, artist, tmp_path):
    shutil.copytree(REAL_FILES / "asset-tracer", tmp_path / "project", copy_function=shutil.copyfile)
    (tmp_path / "project").chmod(0o755)
    with start("--file", "project/linked_cube.blend") as client:
        client.ok("object_create", name="New", type="EMPTY")
        kill_blender(client)
        client.ok("scene_save")
    artist.load(tmp_path / "project" / "linked_cube.blend")
    assert "//basic_file.blend" in artist("= [library.filepath for library in D.libraries]")


@pytest.mark.long
def test_100_kills_at_random_moments_lose_nothing(start, artist, tmp_path):
    dice, kills = random.Random(1), []
    # The names in the scene after each acknowledged change, and where undo has taken it.
    states, position, saved, interrupted = [set()], 0, [], 0

    def kill_later(delay):
        time.sleep(delay)
        if blender := blender_of(client):
            blender.kill()
            kills.append(blender)

    with start() as client:
        killer = None
        for number in range(1_000_000):
            if not (killer and killer.is_alive()):
                if len(kills) >= 100:
                    break
                names = sorted(states[position])
                during_start = dice.random() < 0.1
                if not during_start:
                    wait_for(lambda: client.call("object_list")["ok"])
                    assert client.names() == names
                killer = threading.Thread(target=kill_later, args=[dice.uniform(0, 1 if during_start else 0.15)])
                killer.start()
            now, roll = states[position], dice.random()
            if roll < 0.1:
                reply = client.call("scene_save", path="work.blend", overwrite=True)
                saved = [now] if reply["ok"] else [*saved, now]  # an interrupted save leaves the old file or the new
            elif roll < 0.2:
                reply = client.call("undo")
                position -= reply["ok"]
            else:
                gone = dice.sample(sorted(now), 3) if len(now) > 30 else []
                made = [f"{kind} {number}" for kind in ("Rig", "Hook", "Ball")]
                commands = [
                    *(step("object_delete", objectName=name) for name in gone),
                    step("armature_create_with_bones", name=made[0], bones=[{"name": "Root", **UP}]),
                    step("socket_add", objectName=made[0], boneName="Root", socketName=made[1]),
                    step("object_create", name=made[2], type="SPHERE"),
                ]
                reply = client.call("batch", commands=commands)
                if reply["ok"]:
                    states[position + 1 :] = [now - set(gone) | set(made)]
                    position += 1
            assert reply.get("errorCode") in (None, "HISTORY_EMPTY", "BLENDER_RESTARTED", "BLENDER_UNAVAILABLE"), reply
            if reply.get("errorCode") == "BLENDER_RESTARTED":
                interrupted += 1
                if (tmp_path / "work.blend").exists():
                    artist.load(tmp_path / "work.blend")
                    assert set(artist("= D.objects.keys()")) in saved
        assert client.names() == sorted(states[position])
        client.ok("scene_save", path="work.blend", overwrite=True)
    assert interrupted >= 50
    assert left_in(tmp_path) == ["work.blend"]
    print(f"{len(kills)} kills, {interrupted} of them during one of {number} calls")


@pytest.mark.long
def test_10000_mixed_calls_do_not_grow_memory(start):
    def megabytes():
        return [process.memory_info().rss / 1e6 for process in (psutil.Process(client.process.pid), blender_of(client))]

    def ten_calls(number):
        rig, body = f"Rig {number}", f"Body {number}"
        client.ok("armature_create_with_bones", name=rig, bones=[{"name": "Root", **UP}])
        client.ok("object_create", name=body, type="SPHERE")
        client.ok("mesh_skin", objectName=body, rig={"objectName": rig})
        client.ok(
            "action_set", objectName=rig, actionName="Go", keys=[{"frame": 1, "boneName": "Root", "scale": [2] * 3}]
        )
        client.ok("bone_rename_with_refs", objectName=rig, boneName="Root", newName="Hips")
        client.refused("STEP_FAILED", "batch", commands=[step("material_create", name="Gold"), step("nope")])
        client.ok("object_inspect", objectName=rig)
        cleanup = [step("object_delete", objectName=name) for name in (rig, body)]
        client.ok("batch", commands=[*cleanup, step("item_delete", kind="ACTION", actionName="Go")])
        client.ok("undo")
        client.ok("redo")

    with start() as client:
        for number in range(100):  # fills the undo stack and the allocator's pools
            ten_calls(number)
        before = megabytes()
        for number in range(1000):
            ten_calls(number)
        after = megabytes()
    print(f"front and Blender: {before} MB, then {after} MB")
    assert [later - earlier for earlier, later in zip(before, after, strict=True)] == pytest.approx([0, 0], abs=8)


@pytest.mark.clients
def test_a_first_start_finds_or_fetches_blender(tmp_path):
    env = environment(tmp_path)
    del env["BLENDCHECK_SERVER_PYTHON"]
    with Client(tmp_path, env) as client:
        assert client.ok("object_create", name="Crate", type="CUBE")["refs"] == {"objectName": "Crate"}


def test_a_python_that_does_not_exist_is_named(tmp_path):
    env = environment(tmp_path) | {"BLENDCHECK_SERVER_PYTHON": "nowhere"}
    ended = subprocess.run(SERVER, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert (ended.returncode, "nowhere, which is no file" in ended.stderr, list(tmp_path.iterdir())) == (2, True, [])
