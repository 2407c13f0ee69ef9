"""Installs the working tree and the commit that it is measured against, each with the same Python and Blender."""

import compileall
import subprocess
from pathlib import Path

COMMIT = "986afd3"
ROOT = Path(__file__).parents[1]
BUILD = ROOT / "build" / "bench"
CHECKOUT = BUILD / COMMIT
PYTHON, PACKAGES = "3.13", ("bpy==5.2.*", "blendiff==0.9.0")


def pythons():
    """The interpreter of the baseline, and that of the working tree."""
    if not CHECKOUT.exists():
        subprocess.run(["git", "clone", "--quiet", "--shared", "--no-checkout", ROOT, CHECKOUT], check=True)
    subprocess.run(["git", "-C", CHECKOUT, "checkout", "--quiet", "--detach", COMMIT], check=True)
    return _install(CHECKOUT, BUILD / "before"), _install(ROOT, BUILD / "now")


def install(venv, *packages):
    subprocess.run(["uv", "venv", "--quiet", "--allow-existing", f"--python={PYTHON}", venv], check=True)
    subprocess.run(["uv", "pip", "install", "--quiet", "--compile-bytecode", f"--python={venv}", *packages], check=True)


def _install(source, venv):
    install(venv, "--editable", source, *PACKAGES)
    for package in ("conformance", "server"):  # An editable install leaves these uncompiled.
        compileall.compile_dir(source / package, quiet=1)
    return venv / "bin" / "python"


def scene(python, name):
    """A file with this scene of `snapshot_scenes.py`. It is built again only when that script has changed."""
    script, file = Path(__file__).with_name("snapshot_scenes.py"), BUILD / f"{name}.blend"
    if not file.exists() or file.stat().st_mtime < script.stat().st_mtime:
        subprocess.run([python, script, file], check=True, stdout=subprocess.DEVNULL)
    return file
