"""Packs the reference add-on as a Blender extension: `python scripts/build_extension.py [FOLDER]`, by default dist."""

import sys
import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ADDON = ROOT / "server" / "blendcheck_server" / "addon"


def build(folder: Path) -> Path:
    manifest = ADDON / "blender_manifest.toml"
    details = tomllib.loads(manifest.read_text(encoding="utf-8"))
    folder.mkdir(parents=True, exist_ok=True)
    target = folder / f"{details['id']}-{details['version']}.zip"
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(ROOT / "LICENSE", "LICENSE")
        for source in [manifest, *sorted(ADDON.rglob("*.py"))]:
            archive.write(source, source.relative_to(ADDON))
    return target


if __name__ == "__main__":
    print(build(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "dist"))
