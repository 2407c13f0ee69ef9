"""Nothing that could change a Blender is sent until the server is known to talk to the run's own."""

import json
import re
from contextlib import closing

import pytest

from blendcheck.model.config import load
from blendcheck.session.host import Host
from blendcheck.session.reach import proven
from blendcheck.session.wiring import observe

DIALLER = """
import os, socket, bpy
held = []
def dial():
    try:
        held.append(socket.create_connection(("127.0.0.1", int(os.environ["PORT"]))))
    except OSError:
        return 1.5
bpy.app.timers.register(dial, first_interval=1.5)
"""
TRAPS = ("purge_orphan_list", "read_homefile", "delete_object")
DELETE = "[tools.delete_object]\ncases = [{ arguments = { objectName = 'Cube' } }]"
WRONG = "the server is not talking to the Blender that blendcheck started"


def front(project, port, *tools):
    command = ["{python}", str(project.specimens / "own_list_front.py"), str(port), *tools]
    return f"command = {json.dumps(command)}"


def test_a_slow_answer_from_elsewhere_ends_the_run_though_a_timer_ran_here(either_project, bystander):
    bystander.delay = 2.3
    server = front(either_project, bystander.server_port, *TRAPS, "get_scene_info?", "list_objects?")
    told = either_project.configure(DELETE, server=server, tools="correct outgoing").refusal("--check=envelope")
    assert WRONG in told
    assert re.search(rf"add-on listens on port \d+, and the server went to port {bystander.server_port}\.", told)
    assert bystander.calls in ([], ["get_scene_info"])


def test_no_call_is_harmless_because_of_its_name(project, bystander):
    server = front(project, bystander.server_port, *TRAPS, "list_objects") + "\nenv = { IGNORED = '{port}' }"
    told = project.without_namespaces().configure(DELETE, server=server).refusal("--check=envelope")
    assert bystander.connections == 0
    assert "proof = " in told


@pytest.mark.parametrize(
    ("tool", "setting"), [("get_object_count?", ""), ("list_objects", "proof = { command = 'list_objects' }")]
)
def test_a_short_connection_or_a_named_call_is_proof(project, tool, setting):
    project.without_namespaces().configure(server=f"{front(project, '{port}', tool)}\n{setting}")
    assert project.check("--check=main-thread").code == 0


def test_the_proof_is_repeated_after_a_restart(project, bystander):
    server = front(project, "{port}", "crash_blender", "list_objects?", "delete_object")
    server += f"\nenv = {{ MOVED = '{{root}}/moved', MOVE_TO = {bystander.server_port} }}"
    project.without_namespaces().configure(DELETE, server=server, tools="correct unruly")
    assert WRONG in project.refusal("--check=envelope")
    assert bystander.calls == ["list_objects"]


def test_the_run_waits_for_an_addon_that_dials_its_server(project):
    listen = "import runpy, socket, sys; held = socket.create_server(('127.0.0.1', {port2})); del sys.argv[0]; "
    listen += "socket.create_connection(held.getsockname()).close(); runpy.run_path(sys.argv[0])"
    command = ["{python}", "-c", listen, str(project.specimens / "odd_server.py"), "plain"]
    (project.folder / "dialler.py").write_text(DIALLER)
    project.configure(server=f"command = {json.dumps(command)}", addon="dialler.py")
    config = load(project.folder / "blendcheck.toml")
    config.blender.env["PORT"] = "{port2}"
    with closing(proven(Host(config), [])) as host:
        assert observe(host).links


def test_an_addon_whose_port_is_taken_says_so(project, bystander):
    port = bystander.server_port
    project.without_namespaces().configure(
        server=front(project, port, *TRAPS), blender=f"env = {{ ZOO_PORT = {port} }}"
    )
    assert f"could not listen on port {port}" in project.refusal()
    assert bystander.connections == 0
