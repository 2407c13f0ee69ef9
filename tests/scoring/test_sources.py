"""A command, a URL and a config give the same scores."""

import json
import socket
import subprocess
import sys
from statistics import median

import pytest

from blendcheck.cli import main
from blendcheck.session.listing import list_tools

SERVER = [sys.executable, "-m", "blendcheck_server", "--connect"]


def score(folder, *source):
    assert main(["score", "--json", str(folder / "score.json"), *source]) == 0
    return json.loads((folder / "score.json").read_bytes())["tools"]


def test_a_command_is_scored(tmp_path):
    assert "bone_add" in [tool["name"] for tool in score(tmp_path, "--", *SERVER)]


def test_two_sources_are_refused(capsys):
    assert main(["score", "--reference", "--", *SERVER]) == 2
    assert "give only one" in capsys.readouterr().err


def test_no_source_and_no_config_points_to_init(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["score"]) == 2
    assert "blendcheck init" in capsys.readouterr().err


@pytest.mark.long
def test_every_source_agrees(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen([*SERVER, "--http", str(port)], stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().strip()
            over_http = score(tmp_path, "--url", url)
        finally:
            server.terminate()
    assert over_http == score(tmp_path, "--", *SERVER) == score(tmp_path, "--reference", "--fail-tool-under", "4.5")
    assert median(len(tool["description"].split()) for tool in list_tools(command=SERVER)) < 120
