"""On Linux a server sees only its own Blender, and nothing that it writes stays."""

import json
import os
import sys

import pytest

LOOK = ("--tool=look_around", "--check=main-thread")
NOTICE = "note: this system refuses namespaces"


def configure(project, bystander, sandbox=""):
    """Returns the files that `look_around` writes: a log beside the config, and one of the user's."""
    (project.folder / "opened").mkdir()
    files = [project.folder / "server.log", project.folder / "thesis.txt"]
    files[1].write_text("mine")
    env = "ZOO_PORT = '{port}', ZOO_TOOLS = 'correct outgoing', ZOO_NOTES = '{root}/opened/notes.json'"
    env += f", ZOO_BYSTANDER = {bystander.server_port}, ZOO_WRITES = '{os.pathsep.join(map(str, files))}'"
    project.configure(f"[sandbox]\nfolders = ['opened']\n{sandbox}", blender=f"env = {{ {env} }}")
    return files


def notes(project):
    return json.loads((project.folder / "opened" / "notes.json").read_text())


@pytest.mark.parametrize("entry", ["command", "plugin"])
def test_a_server_reaches_no_file_process_or_port_of_the_user(project, bystander, entry):
    log, thesis = configure(project.with_namespaces(privileged=entry == "command"), bystander)
    if entry == "command":
        outcome = project.check(*LOOK)
    else:
        flags = (flag.replace("--", "--blendcheck-") for flag in LOOK)
        outcome = project.run("blendcheck.toml", *flags, module="pytest")
    assert outcome.code == 0, outcome
    assert (log.exists(), thesis.read_text(), bystander.connections) == (False, "mine", 0)
    assert notes(project)["written"] == [str(log), str(thesis)]
    assert not [line for line in notes(project)["processes"] if "pytest" in line.split() or "check" in line.split()]
    assert NOTICE not in outcome.out + outcome.err


@pytest.mark.long
def test_the_config_can_open_the_network(project, bystander):
    _, thesis = configure(project.with_namespaces(), bystander, "network = true")
    assert project.check(*LOOK).code == 0
    assert (notes(project).get("connected"), thesis.read_text()) == (True, "mine")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has namespaces to refuse")
def test_a_system_that_refuses_namespaces_is_named_in_one_line(project):
    outcome = project.without_namespaces().configure().check("--tool=move_object", "--check=undo-step", "-n2")
    assert outcome.code == 0, outcome
    assert outcome.err.count(NOTICE) == 1


def test_runs_on_one_fixed_port_pass_side_by_side_while_another_program_holds_it(project, bystander):
    env = f"env = {{ ZOO_PORT = {bystander.server_port}, ZOO_TOOLS = 'correct' }}"
    server = f"command = ['{{python}}', '{project.specimens / 'front.py'}']\n{env}"
    project.with_namespaces().configure(server=server, blender=env)
    runs = [project.start("check", "-n2", "--tool=move_object", "--tool=stamp_new", "--check=rollback") for _ in "ab"]
    said = [run.communicate(timeout=300) for run in runs]
    assert [run.returncode for run in runs] == [0, 0], said
    assert bystander.connections == 0
    assert project.leftovers() == []
