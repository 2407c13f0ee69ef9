"""What differs between Windows and other systems: programs, processes, command lines and paths."""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from blendcheck.checks.rules.goldens import Golden
from blendcheck.model.text import command_line
from blendcheck.sandbox import reaper
from blendcheck.sandbox.sandbox import Sandbox, find_program

windows = pytest.mark.skipif(sys.platform != "win32", reason="only Windows works this way")
# It starts a process that has no parent and, of its environment, only what Python needs. It prints that one's id.
ORPHAN = """
import os, subprocess, sys, time
sleeper = "import os, time; print(os.getpid(), flush=True); time.sleep(300)"
starter = "import subprocess, sys; subprocess.Popen([sys.executable, '-c', sys.argv[1]], stdout=sys.stdout)"
bare = {name: os.environ[name] for name in ["SYSTEMROOT"] if name in os.environ}
subprocess.run([sys.executable, "-c", starter, sleeper], env=bare, stdout=sys.stdout)
time.sleep(300)
"""
LISTENER = """
import socket
listener = socket.create_server(("127.0.0.1", 0))
print(listener.getsockname()[1], flush=True)
accepted = listener.accept()
print(flush=True)
input()
"""
HARNESS = """
import sys
from blendcheck.sandbox.sandbox import Sandbox
sandbox = Sandbox()
child = sandbox.spawn("child", [sys.executable, "-c", sys.argv[1]], {}, piped=True)
print(int(child.process.stdout.readline()), sandbox.root, sep="\\n", flush=True)
sys.stdin.read()
"""


def output_of(command, env):
    with Sandbox() as sandbox:
        return sandbox.spawn("child", command, env, piped=True).process.stdout.read().decode().strip()


def assert_ends(process):
    deadline = time.monotonic() + 30
    while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_printed_command_reaches_its_program_word_for_word(tmp_path):
    words = ["plain", "", "two words", "--case=stage (edit)", "a&echo>made", "a|b<c^d", "%PATH%", "100%", "$HOME"]
    words += ['say "a&b"', '"', "it's", "C:\\My Files\\", 'a\\"b', "a\\%b", "*", "a,b;c", "é"]
    (tmp_path / "show.py").write_text("import json, sys; print(json.dumps(sys.argv[1:]))")
    line = command_line([sys.executable, "show.py", *words])
    assert json.loads(subprocess.check_output(line, shell=True, cwd=tmp_path)) == words
    assert [path.name for path in tmp_path.iterdir()] == ["show.py"]


def test_a_rerun_line_works_in_the_shell(project):
    config = project.configure(tools="correct broken").folder / "blendcheck.toml"
    config.rename(config.with_name("R&D(1).toml"))
    outcome = project.check("--config=R&D(1).toml", "--tool=create_no_push", "--check=undo-step")
    line = outcome.finding("create_no_push", "undo-step")["rerun"]
    env = project.env | {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}
    again = subprocess.run(line, shell=True, cwd=project.folder, env=env, capture_output=True, text=True)
    assert (again.returncode, "no undo step" in again.stdout) == (1, True), again


@windows
def test_a_child_knows_its_user():
    assert output_of([sys.executable, "-c", "import getpass; print(getpass.getuser())"], {}) == os.environ["USERNAME"]


@windows
def test_a_program_is_found_without_its_extension(tmp_path):
    assert output_of([sys.executable.removesuffix(".exe"), "-c", "print('exe')"], {}) == "exe"
    (tmp_path / "server").write_text("#!/bin/sh")  # as npm puts beside each .cmd file
    (tmp_path / "server.cmd").write_text("@echo cmd")
    assert output_of([str(tmp_path / "server")], {}) == "cmd"
    assert output_of(["server"], {"PATH": str(tmp_path)}) == "cmd"


@windows
def test_the_first_folder_on_the_path_wins_whatever_the_extension(tmp_path):
    programs = [tmp_path / "first" / "server.cmd", tmp_path / "second" / "server.exe"]
    for program in programs:
        program.parent.mkdir()
        program.touch()
    assert find_program("server", os.pathsep.join(str(program.parent) for program in programs)) == programs[0]


def test_the_ports_of_a_child_are_seen():
    with Sandbox() as sandbox:
        child = sandbox.spawn("child", [sys.executable, "-c", LISTENER], {}, piped=True)
        port = int(child.process.stdout.readline())
        with socket.create_connection(("127.0.0.1", port)) as client:
            child.process.stdout.readline()
            assert sandbox.traffic.ports(child) == ({port}, {(port, client.getsockname()[1])})


def test_a_child_that_is_stopped_takes_its_orphans_along():
    with Sandbox() as sandbox:
        child = sandbox.spawn("child", [sys.executable, "-c", ORPHAN], {}, piped=True)
        orphan = psutil.Process(int(child.process.stdout.readline()))
        sandbox.stop(child)
        assert_ends(orphan)


@windows
def test_a_run_that_is_killed_with_its_reaper_leaves_no_process_and_the_next_removes_its_folder():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with Sandbox() as bystander, subprocess.Popen([sys.executable, "-c", HARNESS, ORPHAN], **pipes) as harness:
        orphan, folder = psutil.Process(int(harness.stdout.readline())), Path(harness.stdout.readline().strip())
        reaper.kill(reversed(reaper.family(harness.pid)))  # as `taskkill /T /F` does
        assert_ends(orphan)
        assert folder.exists()
        Sandbox().close()
        assert (folder.exists(), bystander.work.exists()) == (False, True)


def test_a_relative_path_reads_the_same_in_the_goldens_of_every_system():
    def moved_to(path):
        return [{"op": "changed", "path": 'images["Wood"].filepath', "before": "", "after": path}]

    forward, backward = moved_to("//../textures/wood.png"), moved_to("//..\\textures\\wood.png")
    golden = Golden.of(backward, backward, None)
    assert str(golden) == str(Golden.of(forward, forward, None))
    for stored in (golden, Golden.parsed(str(golden).replace("/textures/", "\\\\textures\\\\"))):
        for changes in (forward, backward):
            assert stored.beside(changes) == (golden.lines, golden.lines)
    text = moved_to("a\\b")
    assert Golden.of(text, text, None).lines != golden.beside(moved_to("a/b"))[1]
