"""`uv run nox` lints, type-checks, tests and runs the conformance suite. `nox -l` lists the other sessions."""

import shutil
import tempfile
import tomllib
from pathlib import Path

import nox

nox.options.default_venv_backend = "uv"
nox.options.reuse_venv = "yes"

ROOT = Path(__file__).parent
# Each Blender, the Python that its wheel is built for, and the requirement that selects it.
BLENDERS = {
    "4.5": ("3.11", "bpy==4.5.*"),
    "5.0": ("3.11", "bpy==5.0.*"),
    "5.2": ("3.13", "bpy==5.2.*"),
    "newest": ("3.13", "bpy"),
}
PEERS = tomllib.loads((ROOT / "benchmarks" / "corpus.toml").read_text())


def here(**options):
    """A session that runs in the environment of `uv run`."""
    return nox.session(venv_backend="none", **options)


def compile_source(session):
    """Blender and the servers cannot write bytecode from their sandboxes, so each start would compile it all anew."""
    session.run("python", "-m", "compileall", "-q", "conformance", "server")


def pytest(session, *arguments):
    compile_source(session)
    session.run("python", "-m", "pytest", *arguments, *session.posargs)


@here()
def lint(session):
    """Lint all code, and check its formatting and the direction of its imports."""
    session.run("ruff", "check")
    session.run("ruff", "format", "--check")
    session.run("lint-imports", "--no-cache")


@here()
def types(session):
    """Type-check the source."""
    session.run("mypy")


@here()
def tests(session):
    """Run the project's own tests."""
    pytest(session, "-n2", "--dist=loadfile")


@here()
def conformance(session):
    """Check the reference server at every fault point and from every mode."""
    compile_source(session)
    session.run("blendcheck", "check", "--exhaustive", "--all-modes", "-n2", *session.posargs)


@here()
def score(session):
    """Grade the reference server's descriptions."""
    session.run("blendcheck", "score", "--reference", "--fail-tool-under=4.5", *session.posargs)


@nox.session(default=False)
@nox.parametrize("python,bpy", [nox.param(*needs, id=name) for name, needs in BLENDERS.items()])
def blender(session, bpy):
    """Run the tests and the conformance suite on one Blender. `-- conformance` leaves out the tests."""
    session.install("--compile-bytecode", "--editable", ".", bpy)
    compile_source(session)
    if "conformance" not in session.posargs:
        session.install("--group=dev")
        session.run("python", "-m", "pytest", "-n2", "--dist=loadfile")
    session.run("blendcheck", "check", "-n2")


@here(default=False)
def long(session):
    """Run the tests that take minutes, and 10,000 chain steps."""
    pytest(session, "-m", "long")
    session.run("blendcheck", "check", "--check=chains", "--chain-steps=10000")


@here(default=False)
def window(session):
    """Use the Blender application: press Ctrl+Z in it, and compare verdicts with and without --window."""
    pytest(session, "-m", "window")


@here(default=False)
def wine(session):
    """Run the tests and the conformance suite on Windows Python, under Wine. `-- conformance` leaves out the tests."""
    python = ("python", "scripts/wine.py")
    if "conformance" not in session.posargs:
        session.run(*python, "-m", "pytest", "-n2", "--dist=loadfile", *session.posargs)
    session.run(*python, "-m", "blendcheck", "check", "-n2")


@here(default=False)
def clients(session):
    """Drive the reference server with other people's MCP clients."""
    pytest(session, "-m", "clients")


@here(default=False)
def browser(session):
    """Test the HTML report in Chromium."""
    session.run("uv", "run", "--group=browser", "python", "-m", "pytest", "-m", "browser", *session.posargs)


@here(default=False)
def bench(session):
    """Time `check` and snapshots beside their baselines. `-- server score transaction` names the other benchmarks."""
    for name in session.posargs or ("check", "snapshot"):
        session.run("python", f"benchmarks/bench_{name}.py")


@here(default=False)
def extension(session):
    """Build the reference add-on as an extension zip."""
    session.run("python", "scripts/build_extension.py", *session.posargs)


@nox.session(default=False, python="3.11")
def fixtures(session):
    """Rebuild the built-in scenes with the oldest supported Blender."""
    session.install(BLENDERS["4.5"][1])
    home = {"HOME": "/"}  # Blender saves the home folder's path.
    session.run("python", "fixtures/blend/build.py", "fixtures/blend", *session.posargs, env=home)


@nox.session(default=False, python="3.13")
def peers(session):
    """Check ten third-party servers with no config, and compare with what is known of them. `-- NAME` picks one."""
    session.install("--compile-bytecode", "--editable", ".", BLENDERS["5.2"][1])
    names = session.posargs or list(PEERS)
    session.run("python", "benchmarks/corpus.py", *names)
    for name in (name for name in names if PEERS[name].get("cases")):
        install_peer(session, name)
        report = ROOT / "build" / "peers" / f"{name}-with-cases.json"
        report.unlink(missing_ok=True)
        options = (f"--config=examples/{name}.toml", "-n2", f"--json={report}")
        session.run("blendcheck", "check", *options, success_codes=[0, 1])
    session.run("python", "-m", "pytest", "-m", "peers", "tests/harness/test_peers.py", "-k", " or ".join(names))


@nox.session(default=False, python="3.13")
def mutation(session):
    """Alter two add-ons one place at a time, and count the mutants that the checks catch."""
    session.install("--compile-bytecode", "--editable", ".", BLENDERS["5.2"][1])
    install_peer(session, "blenderlens-mcp")
    session.run("python", "benchmarks/mutation/run.py", *session.posargs)


def install_peer(session, name):
    """For its config in examples/: its front goes into `venv`, and what Blender needs into `files`."""
    venv, files = (ROOT / "build" / "peers" / name / part for part in ("venv", "files"))
    if not files.exists():
        python = session.run("python", "-c", "import sys; print(sys.executable)", silent=True).strip()
        session.run("uv", "venv", "--quiet", "--clear", f"--python={python}", venv, external=True)
        install = ("uv", "pip", "install", "--quiet", "--compile-bytecode", f"--python={venv}")
        for flags in ((), (f"--target={files}", "--no-deps")):
            session.run(*install, *flags, f"{name}=={PEERS[name]['version']}", external=True)


@nox.session(default=False, reuse_venv=False)
@nox.parametrize("source", ["wheel", "git"])
def install(session, source):
    """Install as a stranger would, and use each command outside the checkout."""
    with tempfile.TemporaryDirectory() as outside:
        if source == "wheel":
            session.run("uv", "build", "--quiet", f"--out-dir={outside}", external=True)
            session.install(str(next(Path(outside).glob("*.whl"))))
        else:
            session.install(f"git+{ROOT.as_uri()}")
        shutil.copytree(ROOT / "examples" / "composite", outside, dirs_exist_ok=True)
        with session.chdir(outside):
            session.run("blendcheck", "check", "--reference", "-n2", "--html=report.html")
            session.run("blendcheck", "score", "--reference", "--fail-under=4.5")
            session.run(
                "blendcheck",
                "diff",
                *(ROOT / "fixtures" / "blend" / f"{name}.blend" for name in ("empty", "stage")),
                success_codes=[1],
                silent=True,
            )
            session.run("python", "-m", "pytest", "--quiet", "--blendcheck")
