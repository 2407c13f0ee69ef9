"""Tools that write where a fixture's paths lead are exercised, and change none of the user's files."""

import subprocess

from ..blender import bare_python

BUILD = """
import bpy, os, wave

def texture(path, written=None):
    image = bpy.data.images.new("new", 2, 2)
    image.save(filepath=os.path.abspath(path))
    bpy.data.images.remove(image)
    image = bpy.data.images.load(os.path.abspath(path))
    image.filepath_raw, image.use_fake_user = written or image.filepath_raw, True
    return image

for folder in ("scenes", "textures", "renders", "caches", "parts"):
    os.mkdir(folder)
bpy.ops.wm.read_factory_settings(use_empty=True)
texture("textures/linked.png")
bpy.ops.wm.save_as_mainfile(filepath=os.path.abspath("parts/library.blend"), relative_remap=False)

bpy.ops.wm.read_factory_settings()
with bpy.data.libraries.load(os.path.abspath("parts/library.blend"), link=True) as (_, wanted):
    wanted.images = ["linked.png"]
cube, scene = bpy.data.objects["Cube"], bpy.context.scene
cube["picture"], cube["exports"] = wanted.images[0], os.path.abspath("caches") + "/"
texture("textures/absolute.png")
texture("textures/relative.png", "//../textures/relative.png")
from_the_root = os.path.splitdrive(os.path.abspath("textures/climbing.png"))[1][1:]
texture("textures/climbing.png", "//" + "../" * 40 + from_the_root)
with wave.open("parts/sound.wav", "wb") as sound:
    sound.setparams((1, 2, 8000, 0, "NONE", ""))
    sound.writeframes(bytes(800))
bpy.data.sounds.load(os.path.abspath("parts/sound.wav")).use_fake_user = True
open("parts/notes.txt", "w").write("notes")
bpy.data.texts.load(os.path.abspath("parts/notes.txt"))
ocean = cube.modifiers.new("Ocean", "OCEAN")
ocean.filepath, ocean.show_viewport, ocean.show_render = os.path.abspath("caches") + "/", False, False
tree = bpy.data.node_groups.new("Outputs", "CompositorNodeTree")
tree.use_fake_user, node = True, tree.nodes.new("CompositorNodeOutputFile")
setattr(node, "directory" if hasattr(node, "directory") else "base_path", os.path.abspath("renders") + "/")
open("renders/final.png", "w").write("a night of rendering")
scene.render.filepath, scene.render.engine = os.path.abspath("renders/final.png"), "CYCLES"
scene.render.resolution_x = scene.render.resolution_y = 4
scene.cycles.samples, scene.cycles.use_denoising = 1, False
bpy.ops.wm.save_as_mainfile(filepath=os.path.abspath("scenes/own.blend"), relative_remap=False)
"""
WRITERS = ("save_textures", "render_still", "write_caches")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_every_path_of_a_fixture_leads_into_the_scratch_folder(either_project):
    work = either_project.folder / "work"
    work.mkdir()
    subprocess.run([bare_python(), "-c", BUILD], cwd=work, check=True, capture_output=True)
    before = contents(work)
    either_project.configure(tools="correct outgoing", blender="fixtures = ['work/scenes/own.blend']")
    cases = "".join(f"[tools.{tool}]\ncases = [{{}}]\n" for tool in WRITERS[1:])
    with (either_project.folder / "blendcheck.toml").open("a") as config:
        config.write(cases)
    outcome = either_project.check(*(f"--tool={tool}" for tool in WRITERS), "--check=main-thread")
    assert contents(work) == before
    assert {tool["name"] for tool in outcome.report["tools"] if tool["exercised"]} == set(WRITERS), outcome.out
