"""`blendcheck check`: a thin front on the pytest items."""

import argparse
import gc
import os
import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING

from blendcheck.model.errors import CannotRun
from blendcheck.model.options import FLAGS, Options
from blendcheck.model.report import Report, Result
from blendcheck.model.text import printable
from blendcheck.reports.output import FORMATS, write_reports, write_text
from blendcheck.sandbox import cores

if TYPE_CHECKING:
    from blendcheck.model.config import Config
    from blendcheck.session.host import Host

UNUSED_PLUGINS = "terminal cacheprovider faulthandler junitxml unittest unraisableexception threadexception"


def configure(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--config", type=Path, metavar="FILE", help="the config (default: the one in this folder)")
    source.add_argument("--reference", action="store_true", help="check the reference server")
    for flag, settings in FLAGS.items():
        parser.add_argument(f"--{flag}", **settings)
    parser.add_argument(
        "-n", dest="workers", type=int, default=1, help="run this many workers, each with its own Blender"
    )
    parser.add_argument(
        "--tx", action="append", default=[], metavar="SPEC", help="add a pytest-xdist worker, such as socket=HOST:PORT"
    )
    parser.add_argument("--save-cases", type=Path, metavar="FILE", help="write the generated cases as config")
    parser.add_argument("-v", "--verbose", action="store_true", help="print every finding, however many there are")
    for name in FORMATS:
        parser.add_argument(f"--{name}", metavar="FILE", help=f"write the {name} report")


def run(arguments: argparse.Namespace) -> int:
    from blendcheck.model.config import find
    from blendcheck.sandbox.sandbox import Sandbox
    from blendcheck.session.host import Host, isolation_notice

    started = time.perf_counter()
    config = find(arguments.config, reference=arguments.reference)
    if arguments.save_cases and arguments.save_cases.exists():
        raise CannotRun(f"{arguments.save_cases} exists: --save-cases only writes a new file")
    workers = [*arguments.tx, *(cores.worker_specs(arguments.workers) if arguments.workers > 1 else [])]
    with ExitStack() as stack:
        host = None if workers else stack.enter_context(closing(Host(config)))  # Blender starts while pytest loads.
        scratch = host.sandbox if host else stack.enter_context(Sandbox())
        os.environ["HYPOTHESIS_STORAGE_DIRECTORY"] = str(scratch.root / "hypothesis")  # and not the user's folder
        if notice := isolation_notice(config):
            print(notice, file=sys.stderr)
        report = _run_items(config, Options.parsed(arguments), host, workers)
    if arguments.fault is not None and not report["faultPoints"]:
        raise CannotRun(f"--fault {arguments.fault}: no selected call has a fault point of that number")
    report["seconds"] = round(time.perf_counter() - started, 2)

    from blendcheck.reports import matrix, terminal
    from blendcheck.run.claims import annotate

    annotate(report)
    print(terminal.render(report, arguments.verbose))
    if files := {name: getattr(arguments, name) for name in FORMATS if getattr(arguments, name)}:
        from blendcheck.scoring.breakdown import add_score  # Only files show it, and it takes a second to import.

        add_score(report)
        write_reports(report, files)
    if report.get("interrupted"):
        raise KeyboardInterrupt
    if arguments.save_cases:
        write_text(arguments.save_cases, _cases_as_config(report))
    return int(matrix.has_failed(report))


def _run_items(config: "Config", options: Options, host: "Host | None", workers: list[str]) -> Report:
    import pytest

    from blendcheck.run.hooks import RunHooks

    run = RunHooks(config, options, host)
    run.on_progress = _Progress()
    arguments = [
        *(f"--config-file={os.devnull}", f"--rootdir={config.root}", "--noconftest", "--disable-plugin-autoload"),
        f"--confcutdir={config.root}",  # Otherwise pytest lists the folders above it, which may be forbidden.
        *(f"-pno:{name}" for name in UNUSED_PLUGINS.split()),
        *("-pblendcheck.plugin", "--assert=plain", "--capture=no"),
        *("--blendcheck-only", f"--blendcheck-config={config.path}", *options.flags("--blendcheck-")),
    ]
    if workers:
        arguments += [
            "-pxdist.plugin",
            "--dist=loadscope",
            "--no-loadscope-reorder",
            "--max-worker-restart=0",
            *(f"--tx={spec}" for spec in workers),
        ]
    for variable in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):  # They are meant for the user's own tests.
        os.environ.pop(variable, None)
    code = pytest.main(arguments, plugins=[run, _Settled()])
    if run.refusal:
        raise CannotRun(run.refusal)
    if code == pytest.ExitCode.INTERRUPTED and not run.collector.results:
        raise KeyboardInterrupt
    if code not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.INTERRUPTED):
        raise CannotRun(f"pytest could not run the checks: {code!r}")
    return run.collector.report()


class _Settled:
    """Spares the garbage collector, which Hypothesis also runs, a walk through everything that has been imported."""

    def pytest_collection_finish(self) -> None:
        gc.freeze()


class _Progress:
    """One line that updates on a terminal; elsewhere, a line for each tool."""

    def __init__(self) -> None:
        self._announced: set[str] = set()

    def __call__(self, done: int, total: int, result: Result) -> None:
        tool = "chains" if result["check"] == "chains" else printable(result["tool"])
        if sys.stderr.isatty():
            line = f"[{done}/{total}] {tool[:50]} {result['check']}" if done < total else ""
            print(f"\r\x1b[K{line}", end="", file=sys.stderr, flush=True)
        elif tool not in self._announced:
            self._announced.add(tool)
            print(f"[{done}/{total}] {tool}", file=sys.stderr)


def _cases_as_config(report: Report) -> str:
    import tomli_w

    tables = {
        tool["name"]: {"cases": generated}
        for tool in report["tools"]
        if (
            generated := [
                {**case, "name": case["fixture"], "variants": True}
                for case in tool["cases"]
                if case["name"] == "generated"
            ]
        )
    }
    return tomli_w.dumps({"tools": tables})
