import functools
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil
import pytest

from ..blender import share_blenders_with

# A run in the background inherits an ignored Ctrl+C, and would pass that on to the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

SPECIMENS = Path(__file__).parents[1] / "specimens"
# In a user namespace of its own that may hold no mount namespace, the kernel refuses as a locked-down system does.
REFUSING = ("unshare", "-Ur", "sh", "-c", 'echo 0 > /proc/sys/user/max_mnt_namespaces && exec "$@"', "-")
UNPRIVILEGED = ("unshare", "--map-user=1000", "--map-group=1000")


@functools.cache
def has_namespaces():
    trial = ["unshare", "-Urmnpf", "--mount-proc", "true"]
    return bool(shutil.which("unshare")) and subprocess.run(trial, capture_output=True).returncode == 0


@dataclass
class Outcome:
    code: int
    out: str
    err: str
    report: dict | None

    def results(self, tool=None, check=None):
        return [r for r in self.report["results"] if tool in (None, r["tool"]) and check in (None, r["check"])]

    def having(self, *statuses):
        """For each tool, the checks that ended in one of `statuses`."""
        found = {}
        for result in self.report["results"]:
            if result["status"] in statuses:
                found.setdefault(result["tool"], set()).add(result["check"])
        return found

    def finding(self, tool, check):
        return self.results(tool, check)[0]["findings"][0]


class Project:
    """A folder with a config for the specimens, in which the real command runs."""

    specimens = SPECIMENS
    patience = 900  # seconds, for one run

    def __init__(self, folder):
        self.folder = folder
        self.scratch = folder / "tmp"
        self.scratch.mkdir()
        self.prefix = ()
        self.env = os.environ | {"TMPDIR": str(self.scratch), "BLENDCHECK_TEST_SECRET": "1"}
        self.env["BLENDCHECK_CACHE"] = f"{folder}-cache"
        share_blenders_with(Path(self.env["BLENDCHECK_CACHE"]))

    def assemble(self, start, front):
        """Make it a server's folder with no config, from an add-on and a front in specimens/shapes."""
        shapes = SPECIMENS / "shapes"
        shutil.copy(shapes / "relay.py", self.folder)
        if front:
            shutil.copy(shapes / "fronts" / f"{front}.py", self.folder / "server.py")
        if start:
            (self.folder / "shape").mkdir()
            shutil.copy(shapes / "starts" / f"{start}.py", self.folder / "shape" / "__init__.py")
            for name in ("bridge.py", "relay.py")[: 1 if front else 2]:
                shutil.copy(shapes / name, self.folder / "shape")
        return self

    def configure(self, extra="", *, tools="correct", server=None, blender="", addon=SPECIMENS / "zoo", top=""):
        front = f"command = ['{{python}}', '{SPECIMENS / 'front.py'}']\nenv = {{ ZOO_PORT = '{{port}}' }}"
        env = "" if "env =" in blender else f"env = {{ ZOO_PORT = '{{port}}', ZOO_TOOLS = '{tools}' }}"
        text = f"{top}\n[server]\n{server or front}\n[blender]\naddon = '{addon}'\n{env}\n{blender}\n{extra}"
        (self.folder / "blendcheck.toml").write_text(text, encoding="utf-8")
        return self

    def with_namespaces(self, *, privileged=True):
        if not has_namespaces():
            pytest.skip("this system has no namespaces")
        self.prefix = () if privileged else UNPRIVILEGED
        return self

    def without_namespaces(self):
        self.prefix = REFUSING if has_namespaces() else ()
        return self

    def start(self, *arguments, module="blendcheck"):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(
            [*self.prefix, sys.executable, "-m", module, *map(str, arguments)], cwd=self.folder, env=self.env, **pipes
        )

    def run(self, *arguments, module="blendcheck"):
        report = self.folder / "report.json"
        report.unlink(missing_ok=True)
        process = self.start(*arguments, module=module)
        out, err = process.communicate(timeout=self.patience)
        assert self.leftovers() == []
        return Outcome(process.returncode, out, err, json.loads(report.read_text()) if report.exists() else None)

    def check(self, *arguments):
        return self.run("check", "--json=report.json", "-n1", *arguments)

    def refusal(self, *arguments):
        """The one message of a run that cannot start."""
        outcome = self.check(*arguments)
        assert (outcome.code, outcome.out) == (2, ""), outcome
        assert outcome.err.count("blendcheck: ") == 1
        return outcome.err

    def leftovers(self):
        """The processes and scratch folders that runs in this project have left."""
        running = [
            process.info["cmdline"]
            for process in psutil.process_iter(["cwd", "cmdline", "status"])
            if str(self.scratch) in f"{process.info['cwd']} {process.info['cmdline']}"
            and process.info["status"] != "zombie"
        ]
        return running + list(self.scratch.glob("blendcheck-*"))


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture(params=["with_namespaces", "without_namespaces"])
def either_project(project, request):
    return getattr(project, request.param)()


@pytest.fixture
def bystander():
    """Another program on a loopback port. It answers as an open Blender would, and notes what it is sent."""

    class Handler(BaseHTTPRequestHandler):
        def handle(self):
            server.connections += 1
            super().handle()

        def do_POST(self):
            server.calls.append(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["tool"])
            finished.wait(server.delay)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b'{"ok": true, "refs": {"objectNames": ["Masterpiece"]}}')

        def log_message(self, *_):
            pass

    finished = threading.Event()
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.connections, server.calls, server.delay = 0, [], 0
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        finished.set()
        server.shutdown()


@pytest.fixture(scope="module")
def shared_project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("project"))
