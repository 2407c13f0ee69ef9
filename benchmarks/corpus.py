"""Checks ten public servers with no config, each from its own source folder.

    python benchmarks/corpus.py                    # every check on all ten
    python benchmarks/corpus.py --sample 4         # only `undo-step`, on four tools and a reader of each
    python benchmarks/corpus.py NAME OTHER==1.2    # some of them, or any other package

Sources go to build/peers/NAME/src, reports to build/peers/NAME.json and .html, and output to NAME.log. The servers
are other people's code, so this refuses to run where there are no namespaces.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
import tomllib
from contextlib import closing, redirect_stderr
from pathlib import Path

from blendcheck.cases import hazards, operations
from blendcheck.commands.discovery.remembered import config_for
from blendcheck.model.errors import CannotRun
from blendcheck.model.report import tested_something
from blendcheck.sandbox import installers
from blendcheck.sandbox.sandbox import why_not_isolated
from blendcheck.session.reach import is_about_the_scene
from blendcheck.session.session import Session

PEERS = Path(__file__).resolve().parents[1] / "build" / "peers"
BLENDER = "5.2"
SLOW = {"render", "capture", "bake"}
CORPUS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())


def fetch(name, version):
    """Unpack a package's source archive. pip runs its build code to read its metadata, so it runs in a sandbox."""
    source = PEERS / name / "src"
    if source.is_dir():
        return source
    source.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=source.parent) as temporary:
        folder = Path(temporary)
        pip = [installers.uv(), "tool", "run", f"--python={sys.executable}", "pip", "download", "--no-deps"]
        command = [*pip, "--ignore-requires-python", f"--no-binary={name}", f"{name}=={version}"]
        installers.build(f"download {name}", [command], folder, folder, namespaces=True)
        (archive,) = folder.iterdir()
        shutil.unpack_archive(archive, folder / "unpacked", filter="data")
        (unpacked,) = (folder / "unpacked").iterdir()
        if package := CORPUS.get(name, {}).get("wheel"):
            flags = ("--no-deps", "--only-binary=:all:", f"--python={sys.executable}", f"--target={folder / 'wheel'}")
            installers.run_uv(f"download {name}", "pip", "install", *flags, f"{name}=={version}")
            (folder / "wheel" / package).rename(unpacked / package)
        unpacked.rename(source)
    return source


def config_of(source):
    """The config that is worked out for a server's folder."""
    config = config_for(source.resolve(), BLENDER, is_allowed=False)
    config.on_blender(BLENDER)
    return config


def operations_of(source):
    """A server's tools and operations, without the hazardous ones and those that take minutes."""
    with closing(Session(config_of(source))) as session:
        operations.split(session)
        return [tool for tool in session.tools.values() if not (hazards.of(tool) or SLOW & set(tool.words))]


def run_check(source, options, output):
    command = [sys.executable, "-m", "blendcheck", "check", f"--blender-version={BLENDER}", *options]
    subprocess.run(command, cwd=source, stdout=output, stderr=output)


def summary(report):
    tools = [tool for tool in report["tools"] if "skipped" not in tool]
    exercised, changing = (sum(bool(tool[key]) for tool in tools) for key in ("exercised", "changes"))
    return f"{len(report['toolNames'])} tools, {len(tools)} tried, {exercised} exercised, {changing} changed the scene"


def require_namespaces():
    if reason := why_not_isolated():
        sys.exit(f"There are no namespaces here: {reason}")


def sample(source, size):
    """Options that pick tools spread evenly over those that may change something, and one that reads."""
    safe = operations_of(source)
    changing = [tool.name for tool in safe if not tool.seems_read_only]
    readers = [tool.name for tool in safe if is_about_the_scene(tool)]
    names = [*changing[:: max(1, len(changing) // size)][:size], *readers[:1]]
    return ["--check=undo-step", *(f"--tool={name}" for name in names)]


def check(name, version, size):
    """One line on how the run went."""
    report, log = PEERS / f"{name}.json", PEERS / f"{name}.log"
    report.unlink(missing_ok=True)
    source = fetch(name, version)
    options = [f"--json={report}"]
    with log.open("w") as output:
        with redirect_stderr(output):
            options += sample(source, size) if size else ["-n2", f"--html={PEERS / name}.html"]
        output.flush()
        run_check(source, options, output)
    if not report.exists():
        raise CannotRun(f"see {log}")
    found = json.loads(report.read_text())
    if not tested_something(found["results"]):
        raise CannotRun(f"nothing was tested: see {log}")
    return summary(found)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("servers", nargs="*", default=list(CORPUS), metavar="NAME[==VERSION]")
    parser.add_argument("--sample", type=int, metavar="N", help="run only `undo-step`, on N tools and a reader of each")
    options = parser.parse_args()
    require_namespaces()
    ran = 0
    for name, _, version in (server.partition("==") for server in options.servers):
        if not (version or name in CORPUS):
            parser.error(f"{name} is not in the corpus, so it needs a version")
        started = time.monotonic()
        try:
            outcome = check(name, version or CORPUS[name]["version"], options.sample)
            ran += 1
        except CannotRun as error:
            outcome = f"DID NOT RUN: {error}"
        print(f"{name:24} {time.monotonic() - started:4.0f} s  {outcome}", flush=True)
    print(f"{ran} of {len(options.servers)} ran with no config")
    return ran < len(options.servers)


if __name__ == "__main__":
    sys.exit(main())
