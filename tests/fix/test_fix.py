"""`blendcheck fix`, on a small server whose handlers know nothing of undo."""

import ast
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from blendcheck.commands.fixing.locate import Dispatcher
from blendcheck.commands.fixing.patch import TRANSACTION, as_patch, edited_files
from blendcheck.model.errors import CannotRun
from blendcheck.model.text import command_line

PLAIN = Path(__file__).parent / "plain"
PATCH = "R&D's fix.patch"
CHECKS = ("--check=undo-step", "--check=rollback", "--check=context", "--check=failure-modes")


def blendcheck(folder, *arguments):
    command = [sys.executable, "-m", "blendcheck", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def git(folder, *arguments, **options):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    subprocess.run(["git", "-c", "core.autocrlf=false", *arguments], cwd=folder, check=True, **options)


def apply(patch, folder):
    git(folder, "apply", "-", input=patch)


@pytest.fixture(scope="module")
def proposed(tmp_path_factory):
    top = tmp_path_factory.mktemp("repository")
    folder = shutil.copytree(PLAIN, top / "server", ignore=shutil.ignore_patterns("__pycache__"))
    before = contents(folder)
    done = blendcheck(folder, "fix", "--output", str(top / PATCH), *CHECKS)
    assert done.returncode == 0, done.stdout + done.stderr
    assert contents(folder) == before
    return folder, done.stdout


@pytest.fixture(scope="module")
def fixed(proposed):
    """The server is in a subfolder of a repository, where git is choosy about a patch's paths."""
    folder = proposed[0]
    git(folder.parent, "init", "-q")
    apply(folder.with_name(PATCH).read_bytes(), folder)
    return folder


def test_the_shell_passes_the_patch_to_the_command_that_it_prints(proposed):
    folder, told = proposed
    show = command_line([sys.executable, "-c", "import sys; print(sys.argv[1:])"])
    words = subprocess.check_output(f"{show} {told.splitlines()[-1]}", shell=True, text=True)
    assert ast.literal_eval(words) == ["git", "apply", str(folder.with_name(PATCH).resolve())]


def test_it_reports_what_cleared(proposed):
    cleared, failures = re.search(r"clears (\d+) of (\d+) failures", proposed[1]).groups()
    assert int(cleared) == int(failures) >= 5
    assert "Nothing new fails." in proposed[1]
    assert "5 successful calls changed the same data as before." in proposed[1]


def test_the_patch_adds_the_file_and_wraps_the_dispatcher(fixed):
    addon = fixed / "addon"
    source = (addon / "__init__.py").read_text(encoding="utf-8")
    assert (addon / "transaction.py").read_bytes() == TRANSACTION.read_bytes()
    assert 'TRANSACTIONS.wrap(call.get("name"), HANDLERS[call["name"]])(**call' in source
    assert re.search(r'direct=\{\s*"get_mode",\s*\}', source)
    assert re.search(r'own_mode=\{\s*"leave_edit_mode",\s*\}', source)


@pytest.mark.long
def test_the_patched_server_passes_and_is_not_patched_twice(fixed):
    done = blendcheck(fixed, "check", *CHECKS, "--check=chains", "--chain-steps=200", "--exhaustive")
    assert done.returncode == 0, done.stdout
    again = blendcheck(fixed, "fix", "--output", "again.patch")
    assert (again.returncode, "already run in a transaction" in again.stderr) == (2, True)


@pytest.mark.long
def test_an_add_on_of_one_file_that_dispatches_by_if_and_else(tmp_path):
    bridge, handlers = ((PLAIN / "addon" / name).read_text("utf-8") for name in ("__init__.py", "handlers.py"))
    branches = 'lift_object(**call["arguments"]) if call["name"] == "lift_object" else HANDLERS['
    source = bridge.replace("from .handlers import HANDLERS", handlers).replace("HANDLERS[call", branches + "call")
    (tmp_path / "addon.py").write_text(source, "utf-8")
    shutil.copy(PLAIN / "blendcheck.toml", tmp_path)
    done = blendcheck(tmp_path, "fix", "--output", "fix.patch", "--check=undo-step", "--check=context")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Left:" not in done.stdout
    assert "ship addon_transaction.py beside it" in done.stdout
    assert b'.get("name"), dispatch)(' in (tmp_path / "fix.patch").read_bytes()


@pytest.mark.long
def test_one_operation_of_a_tool_can_be_chosen(tmp_path):
    folder = shutil.copytree(PLAIN, tmp_path / "server")
    with (folder / "addon" / "handlers.py").open("a", encoding="utf-8") as handlers:
        handlers.write("""
def set_range(action):
    if action not in ("start", "end"):
        raise ValueError("action must be one of: start, end")
    setattr(bpy.context.scene, f"frame_{action}", 7)
    return {}

HANDLERS["set_range"] = set_range
""")
    done = blendcheck(folder, "fix", "--output", "fix.patch", "--check=undo-step", "--tool=set_range:end")
    assert "clears 1 of 1 failure" in done.stdout, done.stdout + done.stderr


def test_it_overwrites_nothing():
    done = blendcheck(PLAIN, "fix", "--output", "addon/handlers.py")
    assert (done.returncode, "only writes a new file" in done.stderr) == (2, True)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_single_file_keeps_its_encoding_and_line_ends(newline, tmp_path):
    lines = ["# coding: latin-1", "TRANSACTIONS = 'é'", "def run(name, table):", "    return 'é', table[name](1)"]
    addon = tmp_path / "my add-on.py"
    addon.write_bytes(newline.join(lines).encode("latin-1"))
    span = (4, 17, 4, len(lines[3].encode()))
    files = edited_files(addon, Dispatcher(addon.name, span, "name", False, ['say "a b"\n', "𝒳"], []))  # noqa: RUF001
    apply(as_patch(files, tmp_path), tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == files
    source = addon.read_bytes().decode("latin-1")
    assert source.endswith("'é', CALL_TRANSACTIONS.wrap(name, table[name])(1)")
    assert source.count("\n") == source.count(newline)
    direct = next(node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Set))
    assert ast.literal_eval(direct) == {'say "a b"\n', "𝒳"}  # noqa: RUF001
    with pytest.raises(CannotRun, match="already"):
        edited_files(addon, Dispatcher(addon.name, span, "name", False, [], []))
