"""The client speaks each revision and transport, reports what was on the wire, and keeps to its limits."""

import sys
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from blendcheck.client.connection import Connection
from blendcheck.model.config import load
from blendcheck.model.errors import CannotRun
from blendcheck.sandbox.namespaces import Isolation
from blendcheck.sandbox.sandbox import Sandbox
from blendcheck.session.listing import list_tools

SPECIMENS = Path(__file__).parents[1] / "specimens"
ODD = [sys.executable, str(SPECIMENS / "odd_server.py")]


@contextmanager
def over_http(*command, isolated=True):
    with Sandbox(Isolation() if isolated else None) as sandbox:
        port = sandbox.claim_port()
        children = {"the server": sandbox.spawn("the server", [*command, str(port)], {})}
        with closing(Connection(sandbox, children, f"http://127.0.0.1:{port}/mcp", dict, 60)) as connection:
            yield connection


@pytest.mark.parametrize(
    ("oddity", "message"),
    [
        ("endless", "limit of 32 MiB"),
        ("repeated-cursor", "cursor 'same' twice"),
        ("duplicate", "two tools named 'twin'"),
    ],
)
def test_a_list_that_cannot_be_had_whole_is_refused(oddity, message):
    with pytest.raises(CannotRun, match=message):
        list_tools(command=[*ODD, oddity])


@pytest.mark.parametrize(("oddity", "names"), [("empty-cursor", ["first", "last"]), ("stateless", ["last"])])
def test_a_list_is_read_to_its_end(oddity, names):
    assert [tool["name"] for tool in list_tools(command=[*ODD, oddity])] == names


@pytest.mark.parametrize("transport", [pytest.param("streamable", marks=pytest.mark.long), "stateless", "sse"])
def test_each_http_transport_of_the_sdk(transport):
    with over_http(sys.executable, str(SPECIMENS / "sdk_server.py"), transport) as connection:
        assert connection.about["name"] == "sdk"
        assert [tool["name"] for tool in connection.list_tools()] == ["echo"]
        assert connection.call("echo", {"text": "größe"}, 60)["content"][0]["text"] == "größe"


@pytest.mark.parametrize("isolated", [True, False])
def test_an_http_reply_is_not_tidied(isolated):
    with over_http(*ODD, "plain", isolated=isolated) as connection:
        assert connection.call("last", {}, 60) == {"content": [{"type": "text"}], "isError": "no"}


def test_an_http_failure_gives_its_status():
    with pytest.raises(CannotRun, match=r"HTTP 502 Bad Gateway.*the pipes are frozen"), over_http(*ODD, "broken"):
        pass


def test_a_server_gets_its_folder_and_a_header_from_a_file_that_it_wrote(project):
    (project.folder / "repository").mkdir()
    server = f"""
command = ['{{python}}', '{ODD[1]}', 'token', '{{port2}}']
url = 'http://127.0.0.1:{{port2}}/mcp'
cwd = 'repository'
env = {{ TOKEN_FILE = 'token.json' }}
headers.Authorization = {{ file = 'repository/token.json', key = 'auth.token', prefix = 'Bearer ' }}"""
    tools = list_tools(config=load(project.configure(server=server).folder / "blendcheck.toml"))
    assert Path(tools[0]["description"]) == project.folder.resolve() / "repository"
