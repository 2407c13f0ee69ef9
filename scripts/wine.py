"""Runs Windows Python under Wine, with this checkout installed: `python scripts/wine.py -m pytest`.

It needs Wine 8 or later, micromamba, uv and mingw's binutils. The first run sets everything up in build/wine.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build" / "wine"
PYTHON, BPY = "3.11", "bpy==5.0.*"  # Newer ones call functions that Wine 8 lacks.
LINKER = "x86_64-w64-mingw32-ld"
PREFIX, BASE, VENV = BUILD / "prefix", BUILD / "python", BUILD / "venv"
VENV_PYTHON, PACKAGES = VENV / "Scripts" / "python.exe", VENV / "Lib" / "site-packages"
ENVIRONMENT = {
    # Wine passes the environment on, and these would lead Windows programs to Linux folders.
    **{name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "VIRTUAL_ENV", "TMPDIR"))},
    "WINEPREFIX": str(PREFIX),
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "mscoree,mshtml,winedbg.exe=",  # No offer of .NET or a browser, and no dialog after a crash.
    "WINEPATH": f"Z:{VENV_PYTHON.parent}".replace("/", "\\"),
}


def main() -> int:
    if missing := [name for name in ("wine", "micromamba", "uv", LINKER) if not shutil.which(name)]:
        sys.exit(f"Install {', '.join(missing)} first. Debian has wine, wine64 and binutils-mingw-w64-x86-64.")
    BUILD.mkdir(parents=True, exist_ok=True)
    packages = BPY + "".join((ROOT / name).read_text() for name in ("pyproject.toml", "scripts/wine_sockets.py"))
    for step, recipe in ((make_windows, ""), (make_python, PYTHON), (install, PYTHON + packages)):
        stamp = BUILD / f"{step.__name__}.done"
        if not stamp.exists() or stamp.read_text() != recipe:
            step()
            stamp.write_text(recipe)
    return wine(VENV_PYTHON, *sys.argv[1:], check=False)


def make_windows() -> None:
    wine("winecfg", "-v", "win10")
    # Rust's standard library needs this one function, which Wine 8 has only under its older name.
    exports = BUILD / "bcryptprimitives.def"
    exports.write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
    library = PREFIX / "drive_c" / "windows" / "system32" / "bcryptprimitives.dll"
    if not library.exists():
        run(LINKER, "--shared", "-e", "0", exports, "-o", library)


def make_python() -> None:
    channel = ("--override-channels", "--channel=conda-forge")
    run(
        "micromamba",
        "create",
        "--quiet",
        "--yes",
        "--platform=win-64",
        f"--prefix={BASE}",
        *channel,
        f"python={PYTHON}",
    )
    shutil.rmtree(BASE / "lib", ignore_errors=True)  # It would hide `Lib`.
    # Most users have a virtual environment, whose python.exe is only a launcher that starts the real one.
    wine(BASE / "python.exe", "-m", "venv", "--clear", "--without-pip", f"Z:{VENV}")


def install() -> None:
    target = ("--python-platform=windows", f"--python-version={PYTHON}", f"--target={PACKAGES}")
    builders = ("pip", "hatchling", "editables")
    run("uv", "pip", "install", "--quiet", *target, "--requirements=pyproject.toml", "--group=dev", BPY, *builders)
    # Only an installer that runs on Windows writes the commands as .exe files.
    offline = ("--isolated", "--no-index", "--no-deps", "--no-build-isolation")
    wine(VENV_PYTHON, "-m", "pip", "install", "--quiet", *offline, "--editable", ".")
    shutil.copy(PACKAGES / "bin" / "uv.exe", VENV_PYTHON.parent)
    adapt_to_wine()


def adapt_to_wine() -> None:
    shutil.copy(ROOT / "scripts" / "wine_sockets.py", PACKAGES / "psutil")
    module, line = PACKAGES / "psutil" / "_pswindows.py", b"from .wine_sockets import net_connections\n"
    rewrite(module, module.read_bytes().removesuffix(line) + line)
    # Wine 8 has only half of this function, so no uncompressed file opens. Without it, Blender uses an older one.
    blender = PACKAGES / "bpy" / "__init__.pyd"
    rewrite(blender, blender.read_bytes().replace(b"MapViewOfFile3\0", b"MapViewOfFile_\0"))


def rewrite(file: Path, content: bytes) -> None:
    file.unlink()  # It may be a link into uv's cache.
    file.write_bytes(content)


def run(*command: str | Path) -> None:
    subprocess.run(command, cwd=ROOT, check=True)


def wine(*command: str | Path, check: bool = True) -> int:
    """Windows Python cannot start with a Linux file or terminal as its output, so it gets a pipe."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(["wine", *command], cwd=ROOT, env=ENVIRONMENT, **pipes) as process:
        process.stdin.close()
        while output := process.stdout.read1():
            sys.stdout.buffer.write(output)
            sys.stdout.flush()
    if check and process.returncode:
        sys.exit(f"{command[0]} failed under Wine with code {process.returncode}")
    return process.returncode


if __name__ == "__main__":
    sys.exit(main())
