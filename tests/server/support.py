"""A small MCP client on the raw wire, so that tests can send what an SDK would refuse to, and a Blender to talk to."""

import csv
import itertools
import json
import os
import re
import socket
import subprocess
import sys
import textwrap
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import jsonschema
import psutil
import pytest

from ..blender import bare_python, project_python

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "fixtures" / "blend"
SERVER = [sys.executable, "-m", "blendcheck_server"]
REAL_FILES = ROOT.parent / "shared" / "data" / "blend"
UP = {"head": [0, 0, 0], "tail": [0, 0, 1]}
# These say where a call could not run, whatever its arguments, so no tool's table repeats them.
TRANSPORT_CODES = {"JOURNAL_FAILED", "BLENDER_UNAVAILABLE", "BLENDER_BUSY", "BLENDER_RESTARTED", "OUTCOME_UNKNOWN"}
# Messages that are not JSON-RPC, each with the error code and the id that its answer must have.
MALFORMED = [
    ('{"jsonrpc": "2.0", "id": 1, "method"', -32700, None),
    ("hello", -32700, None),
    ("[]", -32600, None),
    ("{}", -32600, None),
    ('{"jsonrpc": "2.0", "id": "a", "method": 5}', -32600, "a"),
    ('{"jsonrpc": "2.0", "id": [], "method": "ping"}', -32600, None),
]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def environment(home):
    """A user's environment: buffered output, and a home folder and bridge port of its own."""
    inherited = {key: value for key, value in os.environ.items() if key != "PYTHONUNBUFFERED"}
    inherited["BLENDCHECK_SERVER_PYTHON"] = bare_python()
    return {**inherited, "HOME": str(home), "USERPROFILE": str(home), "BLENDCHECK_SERVER_PORT": str(free_port())}


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.01)
    return value


def real_files(feature=""):
    """A long test's parameters: the outside .blend files that have the feature."""
    if not REAL_FILES.exists():
        return [pytest.param(None, marks=pytest.mark.skip(reason=f"{REAL_FILES} is absent"))]
    with (REAL_FILES / "INDEX.tsv").open(encoding="utf-8") as index:
        files = [row["file"] for row in csv.DictReader(index, delimiter="\t") if feature in row["features"]]
    return [pytest.param(REAL_FILES / file, id=file, marks=pytest.mark.long) for file in files]


def step(command, **params):
    return {"command": command, "params": params}


def blender_of(client):
    """The Blender that this client's server started, if it has one just now. On Windows, launchers stand between."""
    for process in reversed(psutil.Process(client.process.pid).children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            if "blendcheck_server.headless.worker" in process.cmdline():
                return process
    return None


def has_ended(process):
    """Whether it has closed its files, which on Linux its last thread does."""
    if sys.platform == "linux":
        return not any(Path(f"/proc/{process.pid}/task").glob("*/fd/*"))
    return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE


def kill_blender(client):
    blender = blender_of(client)
    blender.kill()
    wait_for(lambda: has_ended(blender))


class Process:
    def __init__(self, command, folder, env):
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, cwd=folder, env=env, stdin=pipe, stdout=pipe, encoding="utf-8")

    def __enter__(self):
        return self

    def __exit__(self, *error):
        try:
            unread, _ = self.process.communicate(timeout=60)
        finally:
            self.process.kill()
        assert error[0] or not unread, f"stray output: {unread}"

    def write(self, message):
        print(json.dumps(message), file=self.process.stdin, flush=True)

    def read(self):
        return json.loads(self.process.stdout.readline())


class Artist(Process):
    """Call it with Python to run in its Blender: see host.py."""

    def __init__(self, folder, env):
        super().__init__([project_python(), str(Path(__file__).with_name("host.py"))], folder, env)

    def __call__(self, source):
        self.write(textwrap.dedent(source).strip())
        reply = self.read()
        assert "error" not in reply, reply["error"]
        return reply["value"]

    def load(self, scene):
        self(f"load({str(FIXTURES / f'{scene}.blend' if isinstance(scene, str) else scene)!r})")

    @contextmanager
    def unchanged(self):
        """Asserts that the block leaves the whole scene, and the undo history, as it found them."""
        history = self("mark()\n= history()")
        yield
        changes, history_after = self("= changes(), history()")
        assert not changes, changes
        assert history_after == history, history_after


class Client(Process):
    """Every reply it returns has been held to the envelope and to the tool's own declaration."""

    def __init__(self, folder, env, *options, launcher=()):
        super().__init__([*launcher, *SERVER, *options], folder, env)
        self._ids = itertools.count(1)
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "tests", "version": "0"}}
        self.request("initialize", hello)
        self.notify("notifications/initialized", {})
        self.tools = {tool["name"]: tool for tool in self.request("tools/list", {})["result"]["tools"]}

    def notify(self, method, params):
        self.write({"jsonrpc": "2.0", "method": method, "params": params})

    def send(self, method, params):
        request_id = next(self._ids)
        self.write({"jsonrpc": "2.0", "id": request_id, "method": method, "params": params})
        return request_id

    def request(self, method, params):
        request_id = self.send(method, params)
        response = self.read()
        assert response["id"] == request_id, response
        return response

    def start(self, tool, /, **arguments):
        return self.send("tools/call", {"name": tool, "arguments": arguments})

    def call(self, tool, /, **arguments):
        result = self.request("tools/call", {"name": tool, "arguments": arguments})["result"]
        reply, declared = result["structuredContent"], self.tools[tool]
        assert json.loads(result["content"][0]["text"]) == reply
        assert result["isError"] is not reply["ok"]
        jsonschema.Draft202012Validator(declared["outputSchema"]).validate(reply)
        assert reply.get("refs", {}).keys() <= declared["outputSchema"]["properties"]["refs"]["properties"].keys()
        assert set(reply.get("nextSteps", ())) <= self.tools.keys()
        if not reply["ok"]:
            assert reply["errorCode"] in {*re.findall("^(.+) — ", declared["description"], re.M), *TRANSPORT_CODES}
        return reply

    def ok(self, tool, /, **arguments):
        reply = self.call(tool, **arguments)
        assert reply["ok"], reply
        return reply

    def refused(self, code, tool, /, **arguments):
        reply = self.call(tool, **arguments)
        assert reply.get("errorCode") == code, reply
        return reply

    def names(self):
        return self.ok("object_list")["refs"]["objectNames"]


@contextmanager
def http_server(folder, env, *options):
    """Yields the URL that it prints."""
    with Process([*SERVER, "--http", "0", *options], folder, env) as server:
        try:
            yield server.process.stdout.readline().strip()
        finally:
            server.process.terminate()
