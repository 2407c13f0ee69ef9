"""Clients that we did not write. They are installed at run time, so this needs Node.js 20, npm and their registries."""

import json
import shutil
import subprocess
import sys
import venv

import pytest

from ..blender import bare_python
from .support import SERVER, environment, http_server

pytestmark = pytest.mark.clients

NODE_PACKAGES = ["@modelcontextprotocol/inspector@2.19.0", "@modelcontextprotocol/conformance@0.1.13"]
SCENARIOS = ["server-initialize", "ping", "tools-list", "server-sse-multiple-streams", "dns-rebinding-protection"]
OLD_CLIENT = """
import asyncio, json, os, sys
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

async def main(target, *arguments):
    parameters = StdioServerParameters(command=target, args=list(arguments), env=dict(os.environ))
    transport = stdio_client(parameters) if arguments else streamable_http_client(target)
    async with transport as (incoming, outgoing, *_), ClientSession(incoming, outgoing) as session:
        await session.initialize()
        await session.list_tools()
        results = [await session.call_tool("object_create", {"name": "Old", "type": "CUBE"}) for _ in range(2)]
        print(json.dumps([[result.isError, result.structuredContent] for result in results]))

asyncio.run(main(*sys.argv[1:]))
"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("clients")


@pytest.fixture(scope="module")
def url(home):
    with http_server(home, environment(home)) as url:
        yield url


@pytest.fixture(scope="module")
def run(home):
    def run(*command):
        return subprocess.run(command, cwd=home, env=environment(home), capture_output=True, text=True, timeout=120)

    return run


@pytest.fixture(scope="module")
def node_tool(home):
    subprocess.run(
        [shutil.which("npm") or "npm", "install", "--prefix", home, "--no-audit", *NODE_PACKAGES], check=True
    )
    return lambda name: shutil.which(name, path=home / "node_modules" / ".bin")


@pytest.fixture(scope="module")
def old_python(home):
    venv.create(home / "old", with_pip=True)
    python = shutil.which("python", path=home / "old" / ("Scripts" if sys.platform == "win32" else "bin"))
    subprocess.run([python, "-m", "pip", "install", "--quiet", "mcp>=1.25,<2"], check=True)
    return python


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_the_inspector(run, node_tool, url, home, transport):
    # A config file, as MCP clients have one.
    started = {"command": SERVER[0], "args": SERVER[1:], "env": {"BLENDCHECK_SERVER_PYTHON": bare_python()}}
    entry = started if transport == "stdio" else {"type": "http", "url": url}
    (home / "mcp.json").write_text(json.dumps({"mcpServers": {"blender": entry}}))

    def inspect(*arguments):
        ended = run(node_tool("mcp-inspector"), "--cli", "--config", "mcp.json", "--server", "blender", *arguments)
        assert ended.stdout, ended.stderr
        return json.loads(ended.stdout)

    assert len(inspect("--method", "tools/list")["tools"]) == 24
    call = ["--method", "tools/call", "--tool-name"]
    made = inspect(*call, "object_create", "--tool-arg", "name=Crate", "type=CUBE", "location=[1,2,3]")
    assert made["structuredContent"]["refs"] == {"objectName": "Crate"}
    refused = inspect(*call, "object_delete", "--tool-arg", "objectName=Nope")
    assert (refused["isError"], refused["structuredContent"]["errorCode"]) == (True, "OBJECT_NOT_FOUND")


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_an_mcp_1_client(run, old_python, url, transport):
    ended = run(old_python, "-c", OLD_CLIENT, *(SERVER if transport == "stdio" else [url]))
    assert ended.returncode == 0, ended.stderr
    (failed, made), (failed_again, clash) = json.loads(ended.stdout)
    assert (failed, made["refs"]) == (False, {"objectName": "Old"})
    assert (failed_again, clash["errorCode"]) == (True, "OBJECT_EXISTS")


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_the_conformance_suite(run, node_tool, url, scenario):
    ended = run(node_tool("conformance"), "server", "--url", url, "--scenario", scenario)
    assert ended.returncode == 0, ended.stdout + ended.stderr
    assert ", 0 failed, 0 warnings" in ended.stdout, ended.stdout
    print(ended.stdout)
