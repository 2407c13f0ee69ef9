"""`blendcheck check`: a thin front on the pytest items."""

import argparse
import gc
import os
import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING

from blendcheck.commands import init
from blendcheck.commands.workers import default_count
from blendcheck.model.errors import CannotRun
from blendcheck.model.options import FLAGS, Options
from blendcheck.model.report import Report
from blendcheck.reports.output import FORMATS, write_reports, write_text
from blendcheck.sandbox import blenders, cores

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
        "-n", dest="workers", type=int, help="run this many workers, each with its own Blender (default: one a core)"
    )
    parser.add_argument(
        "--tx", action="append", default=[], metavar="SPEC", help="add a pytest-xdist worker, such as socket=HOST:PORT"
    )
    parser.add_argument(
        "--blender-version",
        action="append",
        default=[],
        type=blenders.version_argument,
        metavar="X.Y",
        help="fetch and use this Blender (repeat it for one report across versions)",
    )
    init.add_consent(parser)
    parser.add_argument("--save-cases", type=Path, metavar="FILE", help="write the generated cases as config")
    parser.add_argument("-v", "--verbose", action="store_true", help="print every finding, however many there are")
    for name in FORMATS:
        parser.add_argument(f"--{name}", metavar="FILE", help=f"write the {name} report")


def run(arguments: argparse.Namespace) -> int:
    started = time.perf_counter()
    if arguments.save_cases and arguments.save_cases.exists():
        raise CannotRun(f"{arguments.save_cases} exists: --save-cases only writes a new file")
    config = _config(arguments)
    versions = list(dict.fromkeys(arguments.blender_version or config.blender.version))
    if versions[1:] and (arguments.update_baseline or arguments.update_snapshots):
        raise CannotRun("a baseline or a golden is written from one Blender: name it with one --blender-version")
    reports: list[Report] = []
    for version in versions or [None]:
        is_named = bool(arguments.blender_version or versions[1:])
        reports.append(_run_on(version if is_named else None, config, arguments, is_first=not reports))
        if reports[-1].get("interrupted"):
            break
    report = reports[0]
    if reports[1:]:
        from blendcheck.commands.versions import differences, merge

        report = merge(reports)
        print(differences(reports), end="\n\n")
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
        from blendcheck.cases.saved import as_config

        write_text(arguments.save_cases, as_config(report, config))
    return int(matrix.has_failed(report))


def _config(arguments: argparse.Namespace) -> "Config":
    from blendcheck.commands.discovery.remembered import find_or_work_out
    from blendcheck.model.config import find

    if arguments.reference:
        return find(reference=True)
    return find_or_work_out(arguments.config, next(iter(arguments.blender_version), None), is_allowed=arguments.yes)


def _run_on(version: str | None, config: "Config", arguments: argparse.Namespace, *, is_first: bool) -> Report:
    """Run the checks on one Blender: `version`, or else the one that the config leads to."""
    from blendcheck.sandbox.sandbox import Sandbox
    from blendcheck.session.host import Host, isolation_notice

    if version:
        config.on_blender(version)
    options = Options.parsed(arguments)
    config.blender.window |= options.window
    count = arguments.workers or (1 if arguments.tx else default_count(config, options))
    workers = [*arguments.tx, *(cores.worker_specs(count) if count > 1 else [])]
    with ExitStack() as stack:
        host = None if workers else stack.enter_context(closing(Host(config)))  # Blender starts while pytest loads.
        scratch = host.sandbox if host else stack.enter_context(Sandbox())
        os.environ["HYPOTHESIS_STORAGE_DIRECTORY"] = str(scratch.root / "hypothesis")  # and not the user's folder
        if is_first and (notice := isolation_notice(config)):
            print(notice, file=sys.stderr)
        report = _run_items(config, options, host, workers, version)
    for found in (found for result in report["results"] for found in result["findings"] if version):
        found["rerun"] += f" --blender-version {version}"
    return report


def _run_items(
    config: "Config", options: Options, host: "Host | None", workers: list[str], version: str | None
) -> Report:
    import pytest

    from blendcheck.run.hooks import RunHooks
    from blendcheck.run.progress import Progress

    run = RunHooks(config, options, host)
    run.on_progress = Progress()
    arguments = [
        *(
            f"--config-file={os.devnull}",
            f"--rootdir={config.path.parent}",
            "--noconftest",
            "--disable-plugin-autoload",
        ),
        f"--confcutdir={config.path.parent}",  # Otherwise pytest lists the folders above, which may be forbidden.
        *(f"-pno:{name}" for name in UNUSED_PLUGINS.split()),
        *("-pblendcheck.plugin", "--assert=plain", "--capture=no"),
        *("--blendcheck-only", f"--blendcheck-config={config.path}", *options.flags("--blendcheck-")),
    ]
    if version:
        arguments += [f"--blendcheck-blender-version={version}"]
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
