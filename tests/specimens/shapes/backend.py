"""A build backend that needs no index. Like many, it writes beside the sources. It also tries the user's folder."""

import contextlib
import os
import zipfile
from pathlib import Path


def write_wheel(folder, name, files):
    info = f"{name}-1.dist-info"
    files = files | {
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    files[f"{info}/RECORD"] = "".join(f"{file},,\n" for file in [*files, f"{info}/RECORD"])
    with zipfile.ZipFile(wheel := Path(folder, f"{name}-1-py3-none-any.whl"), "w") as archive:
        for file, text in files.items():
            archive.writestr(file, text)
    return wheel.name


def build_editable(wheel_directory, config_settings=None, metadata_directory=None):
    assert "BLENDCHECK_TEST_SECRET" not in os.environ
    assert not Path(".env").exists()
    Path("built").touch()
    with contextlib.suppress(OSError):
        Path(Path("home.txt").read_text(), "built").touch()
    scripts = "[console_scripts]\nshape-mcp = entry:main\n"
    return write_wheel(
        wheel_directory, "shape", {"shape.pth": str(Path.cwd()), "shape-1.dist-info/entry_points.txt": scripts}
    )
