"""Small input files in the scratch folder, for tools that read one. scripts/build_samples.py makes them."""

import shutil
from pathlib import Path

from blendcheck.model.config import BUILT_IN_FIXTURES

_SOURCES = [*sorted(Path(__file__).with_name("sample_files").iterdir()), BUILT_IN_FIXTURES / "stage.blend"]
EXTENSIONS = tuple(source.suffix[1:] for source in _SOURCES)


def write_samples(folder: Path) -> None:
    for source in _SOURCES:
        shutil.copyfile(source, folder / f"sample{source.suffix}")
