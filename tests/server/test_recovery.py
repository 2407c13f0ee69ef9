"""No acknowledged work is lost when a disk fills up, when servers share a file, or when everything is killed."""

import shutil
import subprocess
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import pytest

from .support import FIXTURES, Client, blender_of, environment, has_ended, kill_blender, step, wait_for

UNSHARE = ["unshare", "--map-root-user", "--mount"]


@pytest.fixture
def project(tmp_path):
    for name in ("project", "home", "temp"):
        (tmp_path / name).mkdir()
    shutil.copy(FIXTURES / "stage.blend", tmp_path / "project")
    return tmp_path.resolve() / "project"


@pytest.fixture
def start(project):
    env = {**environment(project.with_name("home")), "TMPDIR": str(project.with_name("temp"))}
    return lambda **options: Client(project, env, "--file", "stage.blend", **options)


def objects_in(artist, file):
    artist.load(file)
    return set(artist("= D.objects.keys()")) - {"Cube", "Floor", "Rig", "Target"}


def small_disks(*folders):
    """A launcher that gives the server a disk of 4 MB at each folder, which no other process sees."""
    if not shutil.which("unshare") or subprocess.run([*UNSHARE, "true"]).returncode:
        pytest.skip("this system refuses namespaces")
    mounts = "".join(f"mount -t tmpfs -o size=4m tmpfs '{folder}' && " for folder in folders)
    return [*UNSHARE, "sh", "-c", f'{mounts} exec "$@"', "sh"]


def fill(client, folder):
    filler = Path(f"/proc/{client.process.pid}/root{folder}/filler")
    with suppress(OSError):
        filler.write_bytes(bytes(5_000_000))
    assert 0 < filler.stat().st_size < 5_000_000
    return filler


def kill_both(client):
    """Kill the whole tree. It is paused first, so that no part sees another die."""
    front = psutil.Process(client.process.pid)
    tree = [front, *front.children(recursive=True)]
    for process in tree:
        process.suspend()
    for process in reversed(tree):
        with suppress(psutil.NoSuchProcess):
            process.kill()
    wait_for(lambda: all(map(has_ended, tree)))


def test_full_disks_stop_neither_a_save_nor_the_recovery_file(start, project, artist):
    temp, home = project.with_name("temp"), project.with_name("home")
    many = [step("object_create", name=f"Empty {number}", type="EMPTY") for number in range(200)]
    with start(launcher=small_disks(temp, home)) as client:
        client.ok("object_create", name="Saved", type="EMPTY")
        fill(client, temp)
        client.ok("scene_save")
        client.ok("batch", commands=many)
        client.ok("undo")
        client.ok("object_create", name="Kept", type="EMPTY")

        filler = fill(client, home)
        client.refused("JOURNAL_FAILED", "batch", commands=many)
        client.refused("JOURNAL_FAILED", "undo")
        client.ok("scene_save")
        assert objects_in(artist, project / "stage.blend") == {"Saved", "Kept"}

        filler.unlink()
        client.ok("object_create", name="Unsaved", type="EMPTY")
        fill(client, home)
        kill_blender(client)
    assert objects_in(artist, project / "stage.recovery.blend") == {"Saved", "Kept", "Unsaved"}
    assert sorted(file.name for file in project.iterdir()) == ["stage.blend", "stage.recovery.blend"]


def test_servers_that_close_together_each_write_a_recovery_file(start, project, artist):
    with ExitStack() as stack:
        clients = {name: stack.enter_context(start()) for name in "AB"}
        for name, client in clients.items():
            # The spheres make the save slow enough for the two to overlap.
            spheres = [step("object_create", name=f"{name}{number}", type="SPHERE") for number in range(200)]
            assert "warnings" not in client.ok("batch", commands=spheres)
        blenders = [blender_of(client) for client in clients.values()]
        for blender in blenders:
            blender.suspend()
        for client in clients.values():
            client.process.kill()
            client.process.wait()
        for blender in blenders:
            blender.resume()
        wait_for(lambda: all(map(has_ended, blenders)))
    recovered = [min(objects_in(artist, file)) for file in project.glob("*.recovery*.blend")]
    assert sorted(recovered) == ["A0", "B0"]


def test_the_next_start_recovers_the_work_of_a_killed_server(start, project, artist):
    with start() as client:
        client.ok("object_create", name="Undone", type="EMPTY")
        client.ok("undo")
        client.refused("OBJECT_EXISTS", "object_create", name="Cube", type="EMPTY")
        client.ok("object_create", name="Unsaved", type="EMPTY")
        client.refused("OBJECT_EXISTS", "object_create", name="Cube", type="EMPTY")
        kill_both(client)
    with start() as client:
        assert str(project / "stage.recovery.blend") in client.ok("object_list")["warnings"][0]
        assert "warnings" not in client.ok("object_list")
    assert objects_in(artist, project / "stage.recovery.blend") == {"Unsaved"}
    assert list(project.parent.rglob(".blendcheck-journal-*")) == []


@pytest.mark.long
def test_a_journal_that_cannot_be_replayed_is_kept_and_named(start, project):
    project.with_name("home").joinpath(".blendcheck-server").write_text("in the way, so the project is used")
    with start() as client:
        client.ok("object_create", name="Unsaved", type="EMPTY")
        kill_both(client)
    (checkpoint,) = project.glob(".blendcheck-journal-*/0.blend")
    intact = checkpoint.read_bytes()
    checkpoint.write_text("damaged")
    with start() as client:
        assert str(checkpoint.parent) in client.ok("object_list")["warnings"][0]
    checkpoint.write_bytes(intact)
    with start() as client:
        assert "stage.recovery.blend" in client.ok("object_list")["warnings"][0]
