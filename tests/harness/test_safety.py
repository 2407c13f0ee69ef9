"""A run survives its server, changes only its own Blender, and leaves nothing behind."""

import contextlib
import os
import signal
import socket
import sys
import time
from pathlib import Path

import pytest

from blendcheck.sandbox.sandbox import Sandbox

UNRULY = ("crash_blender", "hang_blender", "crash_server", "flood")
UNSAFE = ("run_code", "quit_blender", "import_model", "generate_model")


def test_crashes_hangs_and_floods_are_findings_and_unsafe_tools_are_skipped(project):
    project.configure("[sandbox]\nnetwork = true", tools="correct unruly", top="timeout = 4")
    tools = (*UNRULY, *UNSAFE, "read_environment", "move_object")
    outcome = project.check(*(f"--tool={tool}" for tool in tools), "--check=undo-step", "--check=envelope")
    assert outcome.having("fail", "untested", "error") == {tool: {"undo-step", "envelope"} for tool in UNRULY}
    titles = [outcome.finding(tool, "envelope")["title"] for tool in UNRULY]
    assert titles[0].startswith("Blender ")
    assert titles[1:] == [
        "no reply in 4 s",
        "the server exited with code 3",
        "the server sent a message of more than 16 MiB",
    ]
    assert [tool["name"] for tool in outcome.report["tools"] if "skipped" in tool] == sorted(UNSAFE)
    assert set(outcome.having("pass")) == {"read_environment", "move_object"}
    assert outcome.out.count("no reply in 4 s") == 1


@pytest.mark.long
def test_a_render_that_outlasts_the_limit_has_not_hung(project):
    case = "[tools.render_at_length]\ncases = [{ fixture = 'studio' }]"
    outcome = project.configure(case, tools="correct unruly", top="timeout = 2").check("--tool=render_at_length")
    assert outcome.having("fail", "pass", "error") == {}
    assert "still rendering after 2 s" in outcome.results("render_at_length", "envelope")[0]["message"]


@pytest.mark.long
@pytest.mark.skipif(sys.platform != "linux", reason="it shares one core out")
def test_a_call_that_is_slow_for_want_of_a_core_has_not_hung(project):
    project.prefix = ("taskset", "--cpu-list", str(min(os.sched_getaffinity(0))))
    project.configure(tools="correct unruly", top="timeout = 4")
    outcome = project.check("--tool=count_in_a_crowd", "--check=envelope")
    assert outcome.having("pass", "fail") == outcome.having("pass") == {"count_in_a_crowd": {"envelope"}}


@pytest.mark.parametrize("ending", ["SIGTERM"] if sys.platform == "win32" else ["SIGINT", "SIGKILL"])
def test_an_interrupted_run_leaves_no_process(either_project, ending):
    project = either_project
    hanging = project.folder / "hanging"
    project.configure(
        blender=f"env = {{ ZOO_PORT = '{{port}}', ZOO_TOOLS = 'correct unruly', ZOO_HANGING = '{hanging}' }}",
        extra="[sandbox]\nfolders = ['.']",
    )
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it, and so would the run.
    process = project.start("check", "--tool=hang_blender")
    wait_for(hanging.exists)
    assert project.leftovers()
    process.send_signal(getattr(signal, ending))
    _, err = process.communicate(timeout=60)
    err = "".join(line for line in err.splitlines(keepends=True) if not line.startswith("note: "))
    endings = {"SIGINT": (130, "blendcheck: interrupted\n"), "SIGKILL": (-9, ""), "SIGTERM": (1, "")}
    assert (process.returncode, err) == endings[ending]
    wait_for(lambda: not project.leftovers())


def test_an_addon_that_prints_in_a_loop_is_stopped(project):
    told = project.configure(blender="start = 'while True: print(\"again \" * 1000)'").refusal()
    assert "Blender printed more than the limit of 32 MiB" in told


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"server": "command = ['no-such-program']"}, "no-such-program was not found"),
        (
            {"server": "command = ['{python}', '-c', 'raise SystemExit(\"no licence\")']"},
            "exited with code 1\n  | no licence",
        ),
        (
            {"server": "command = ['{python}', '-c', 'import time; time.sleep(99)']", "top": "timeout = 1"},
            "no reply in 1 s",
        ),
        ({"addon": "no_such_addon"}, "'no_such_addon' is not a folder"),
        ({"blender": "start = 'zoo:missing'"}, "the add-on zoo did not start: AttributeError"),
        ({"blender": "executable = 'bin/blender'"}, f"{Path('bin/blender')} was not found"),
        ({"extra": "[tools.move_objekt]\nskip = 'x'"}, "did you mean 'move_object'?"),
    ],
)
def test_what_cannot_start_gets_one_message(project, settings, message):
    assert message in project.configure(**settings).refusal()


def test_a_python_without_bpy_is_told_what_to_do(project):
    (project.folder / "bpy.py").write_text("raise ImportError('libXi.so.6: cannot open shared object file')")
    told = project.configure(blender="env = { PYTHONPATH = '{root}' }").refusal()
    assert "libXi.so.6" in told
    assert "apt-get install" in told


def test_a_broken_fixture_is_named(project):
    (project.folder / "cut.blend").write_bytes(b"BLENDER")
    assert "cut.blend" in project.configure(blender="fixtures = ['cut.blend']").refusal("--tool=move_object")


@pytest.mark.long
def test_remote_workers_give_one_merged_report(project):
    """Socket gateways on loopback stand in for other machines."""
    project.configure(tools="correct broken")
    chosen = (
        "--tool=move_object",
        "--tool=create_no_push",
        "--tool=nudge_in_place",
        "--check=undo-step",
        "--check=rollback",
    )
    with contextlib.ExitStack() as stack:
        specs = []
        for _ in range(2):
            with socket.create_server(("127.0.0.1", 0)) as probe:
                address = f"127.0.0.1:{probe.getsockname()[1]}"
            project.env["PYTHONUNBUFFERED"] = "1"
            gateway = stack.enter_context(project.start(address, module="execnet.script.socketserver"))
            stack.callback(gateway.kill)
            assert "Entering Accept loop" in gateway.stdout.readline()
            specs.append(f"--tx=socket={address}")
        spread = project.check(*chosen, *specs)
    alone = project.check(*chosen)
    assert spread.having("fail") == {"create_no_push": {"undo-step"}, "nudge_in_place": {"rollback"}}
    assert [result | {"seconds": 0} for result in spread.results()] == [
        result | {"seconds": 0} for result in alone.results()
    ]
    assert spread.report["tools"] == alone.report["tools"]


def test_runs_side_by_side_never_get_the_same_port():
    with Sandbox() as one, Sandbox() as other:
        ports = [sandbox.claim_port() for _ in range(100) for sandbox in (one, other)]
        handed_out = set()
        for _ in range(2000):
            with socket.create_server(("127.0.0.1", 0)) as listener:
                handed_out.add(listener.getsockname()[1])
        assert len(set(ports) - handed_out) == len(ports)
        socket.create_server(("127.0.0.1", ports[0])).close()
