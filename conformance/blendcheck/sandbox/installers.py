"""Runs uv and npm. Whatever may run a package's own code runs in a sandbox that can write only to the cache."""

import os
import re
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from blendcheck.model.errors import CannotRun
from blendcheck.model.text import printable
from blendcheck.sandbox import cache
from blendcheck.sandbox.namespaces import Isolation
from blendcheck.sandbox.sandbox import Sandbox

BUILD_SECONDS = 900
# How the user's machine reaches its package index. No other variable of theirs is passed on.
INDEX_SETTINGS = (
    *("UV_INDEX", "UV_DEFAULT_INDEX", "UV_EXTRA_INDEX", "UV_FIND_LINKS", "UV_NO_INDEX", "UV_OFFLINE", "UV_HTTP_"),
    *("UV_NATIVE_TLS", "UV_SYSTEM_CERTS", "UV_CONFIG_FILE", "UV_EXCLUDE_NEWER", "NPM_CONFIG_", "SSL_CERT_"),
    *("NODE_EXTRA_CA_CERTS", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"),
)


def announce(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def uv() -> str:
    from uv import find_uv_bin

    return find_uv_bin()


def python_in(venv: Path) -> Path:
    return venv / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def run_uv(purpose: str, *arguments: str | Path, env: Mapping[str, str] | None = None) -> None:
    """Run a uv command that runs no package's code, with the user's settings and its own progress display."""
    shown = None if sys.stderr.isatty() else subprocess.PIPE
    done = subprocess.run([uv(), *arguments], cwd=cache.folder(), env=env, stdout=subprocess.DEVNULL, stderr=shown)
    if done.returncode:
        lines = (done.stderr or b"").decode(errors="replace").strip().splitlines()[-6:]
        raise CannotRun(f"cannot {purpose}" + "".join(f"\n  | {printable(line)}" for line in lines))


def make_venv(venv: Path, python: str) -> Path:
    """`python` is a program, or a version for uv to find or fetch. Returns the environment's Python."""
    env = dict(os.environ)
    if re.fullmatch(r"[\d.]+", python):
        env["PYENV_VERSION"] = python  # pyenv hides the versions that are not selected.
    run_uv(f"get Python {python}", "venv", "--quiet", "--clear", "--no-project", f"--python={python}", venv, env=env)
    return python_in(venv)


def pip_install(python: str | Path, *arguments: str) -> list[str]:
    # Bytecode that is written later is thrown away, and a link would let one environment change another.
    return [uv(), "pip", "install", "--compile-bytecode", "--link-mode=copy", f"--python={python}", *arguments]


def build(purpose: str, commands: Sequence[Sequence[str]], folder: Path, cwd: Path, *, namespaces: bool) -> None:
    """Run commands that have the network, and can change only `folder` and the store of downloads."""
    downloads = cache.folder() / "downloads"
    downloads.mkdir(parents=True, exist_ok=True)
    env = {
        "NPM_CONFIG_USERCONFIG": str(Path.home() / ".npmrc"),
        "XDG_CONFIG_HOME": os.environ.get("XDG_CONFIG_HOME") or str(Path.home() / ".config"),
        **{name: value for name, value in os.environ.items() if name.upper().startswith(INDEX_SETTINGS)},
        "UV_CACHE_DIR": str(downloads / "uv"),
        "NPM_CONFIG_CACHE": str(downloads / "npm"),
        "SETUPTOOLS_SCM_PRETEND_VERSION": "0.0.0",  # The copy has no Git history.
        "DO_NOT_TRACK": "1",
    }
    with Sandbox(Isolation(network=True, opened=[folder, downloads]) if namespaces else None) as sandbox:
        for command in commands:
            child = sandbox.spawn(Path(command[0]).name, command, env, cwd=cwd)
            ending = child.obituary(BUILD_SECONDS) or f"took more than {BUILD_SECONDS} s"
            if child.process.returncode != 0:
                raise CannotRun(f"cannot {purpose}: {Path(command[0]).stem} {ending}")
