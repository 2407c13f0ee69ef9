import shutil
import sys

import pytest

from .support import FIXTURES


@pytest.fixture
def opened(artist, tmp_path):
    """A scene in a folder other than the working folder."""
    (tmp_path / "project").mkdir()
    scene = tmp_path.resolve() / "project" / "shot.blend"
    shutil.copy(FIXTURES / "stage.blend", scene)
    artist.load(scene)
    return scene


def test_a_save_replaces_its_own_file_and_no_other(client, artist, opened):
    backup, other = opened.with_suffix(".blend1"), opened.with_name("other.blend")
    for file in (backup, other):
        file.write_text("precious")
    client.ok("object_delete", objectName="Cube")
    with artist.unchanged():
        client.refused("FILE_EXISTS", "scene_save", path=str(other))
        assert client.ok("scene_save")["data"] == {"path": str(opened)}
    assert sorted(opened.parent.iterdir()) == [other, opened, backup]
    assert backup.read_text() == other.read_text() == "precious"
    client.ok("scene_save", path=str(other), overwrite=True)
    assert client.ok("scene_save")["data"] == {"path": str(other)}
    for file in (other, opened):
        artist.load(file)
        assert "Cube" not in client.names()
        assert client.ok("scene_inspect")["data"]["file"] == str(file)


def test_a_save_keeps_what_another_program_wrote_meanwhile(client, artist, opened):
    artist("bpy.ops.wm.save_mainfile()")
    client.ok("scene_save")
    opened.write_text("their work")
    client.refused("FILE_EXISTS", "scene_save")
    assert opened.read_text() == "their work"
    client.ok("scene_save", overwrite=True)


def test_a_read_only_file_is_not_replaced(client, opened):
    before = opened.read_bytes()
    opened.chmod(0o444)
    for overwrite in (False, True):
        assert "read-only" in client.refused("SAVE_FAILED", "scene_save", overwrite=overwrite)["message"]
    assert opened.read_bytes() == before


def test_a_library_of_the_scene_is_not_replaced(client, artist, opened):
    library = shutil.copy(FIXTURES / "rig.blend", opened.parent)
    artist(f"with D.libraries.load({library!r}, link=True, relative=True) as (_, linked): linked.objects = ['Gaze']")
    client.refused("SAVE_FAILED", "scene_save", path=library, overwrite=True)


@pytest.mark.parametrize("name", ["shot.blend", "new.blend"])
def test_a_save_keeps_what_another_program_writes_during_it(client, artist, opened, name):
    target = opened.with_name(name)
    artist(f"bpy.app.handlers.save_pre.append(lambda *_: open({str(target)!r}, 'w').write('their work'))")
    client.refused("FILE_EXISTS", "scene_save", path=str(target))
    assert target.read_text() == "their work"


def test_a_save_stays_inside_the_allowed_folders(client, opened, folder, tmp_path):
    assert client.ok("scene_save", path="inside.blend")["data"] == {"path": str(folder / "inside.blend")}
    paths = ["../escape.blend", str(tmp_path / "escape.blend"), str(opened.parent / ".." / "escape.blend")]
    if sys.platform != "win32":  # where links need a privilege
        (opened.parent / "link").symlink_to(tmp_path)
        paths.append(str(opened.parent / "link" / "escape.blend"))
    for path in paths:
        client.refused("PATH_NOT_ALLOWED", "scene_save", path=path, overwrite=True)
    client.refused("INVALID_PARAMS", "scene_save", path="notes.txt", overwrite=True)
    client.refused("SAVE_FAILED", "scene_save", path="no/such/folder.blend")
    assert [file.name for file in tmp_path.iterdir()] == ["project"]


def test_a_save_keeps_what_is_not_assigned(client, artist, opened):
    client.ok("material_create", name="Unused")
    client.ok("material_create", name="Gold")
    client.ok("material_assign", objectName="Cube", materialName="Gold")
    for action in ("First", "Second"):
        client.ok("action_set", objectName="Cube", actionName=action, keys=[{"frame": 1, "scale": [2, 2, 2]}])
    client.ok("scene_save")
    artist.load(opened)
    assert artist("= D.materials.keys(), D.actions.keys()") == [["Gold", "Paint", "Unused"], ["First", "Second"]]
