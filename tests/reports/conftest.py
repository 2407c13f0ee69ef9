import json
import subprocess
import sys
from pathlib import Path

import pytest

BOASTER = Path(__file__).with_name("boaster") / "blendcheck.toml"
SPECIMENS = Path(__file__).parents[1] / "specimens/blendcheck.toml"
FORMATS = ("json", "junit", "markdown", "html")


class Written:
    """The files of one real run."""

    def __init__(self, folder, *arguments):
        self.files = {name: folder / f"report.{name}" for name in FORMATS}
        flags = [f"--{name}={path}" for name, path in self.files.items()]
        run = subprocess.run([sys.executable, "-m", "blendcheck", *arguments, *flags], capture_output=True, text=True)
        assert run.returncode == 1, run.stderr
        self.report = json.loads(self.text("json"))

    def text(self, name):
        return self.files[name].read_text(encoding="utf-8")


@pytest.fixture(scope="session")
def checked(tmp_path_factory):
    checks = ("refs-match", "undo-step", "rollback", "failure-modes", "annotations")
    return Written(
        tmp_path_factory.mktemp("check"), "check", f"--config={BOASTER}", *(f"--check={id}" for id in checks)
    )


@pytest.fixture(scope="session")
def specimens(tmp_path_factory):
    """A few broken specimens and a correct one, which share their helpers and their table of failure modes."""
    tools = ("create_empty", "move_not_restored", "nudge_in_place", "paint_unlisted", "rig_leaves_data")
    checks = ("refs-match", "rollback", "failure-modes")
    selection = [*(f"--tool={name}" for name in tools), *(f"--check={id}" for id in checks)]
    return Written(tmp_path_factory.mktemp("specimens"), "check", f"--config={SPECIMENS}", *selection)


@pytest.fixture
def first_release():
    """What release 0.1.0 wrote for the boaster."""
    return json.loads(Path(__file__).with_name("version-1.json").read_bytes())


@pytest.fixture(scope="session")
def scored(checked, tmp_path_factory):
    folder = tmp_path_factory.mktemp("score")
    tools = [tool["definition"] for tool in checked.report["tools"]]
    tools[-1] = {**tools[-1], "inputSchema": {"properties": {tools[-1]["name"]: {}}}}
    tools += [{"name": "blank"}, {"name": "chinese", "description": "删除一个图层"}]
    (folder / "tools.json").write_text(json.dumps(tools))
    return Written(folder, "score", f"--file={folder / 'tools.json'}", "--fail-under=4", "--fail-tool-under=1.5")
