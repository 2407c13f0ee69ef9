"""Runs the checks on the add-on and on a patched copy, and compares the results."""

import shutil
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from blendcheck.cases import operations
from blendcheck.cases.cases import Cases
from blendcheck.commands.fixing.locate import BY_HAND, Dispatcher, find_dispatcher
from blendcheck.commands.fixing.patch import edited_files
from blendcheck.model.case import Case
from blendcheck.model.change import render
from blendcheck.model.config import Config
from blendcheck.model.errors import CannotRun, Lost, Skip, Untested
from blendcheck.model.options import Options
from blendcheck.model.report import FAILING, Result
from blendcheck.run.jobs import plan, selected_tools
from blendcheck.run.plugins import load_plugins
from blendcheck.run.worker import Worker
from blendcheck.session.session import Session

Progress = Callable[[str, int, int, str], None]  # the stage, how many are done, of how many, and what is next
Results = dict[tuple[str, str, str], Result]  # by tool, check and case


@dataclass
class Trial:
    addon: Path
    dispatcher: Dispatcher
    files: dict[Path, bytes]
    before: Results
    after: Results
    compared: int  # how many successful calls were made on both sides
    different: list[str]  # the tools whose call did something else with the patch

    @property
    def failing(self) -> list[Result]:
        return [result for result in self.before.values() if result["status"] == "fail"]

    @property
    def cleared(self) -> list[Result]:
        return [result for result in self.failing if _key(result) in self.after and not self._fails_after(result)]

    @property
    def left(self) -> list[Result]:
        return [self.after.get(_key(result), result) for result in self.failing if result not in self.cleared]

    @property
    def new(self) -> list[Result]:
        failed = {key for key, result in self.before.items() if result["status"] in FAILING}
        return [result for key, result in self.after.items() if result["status"] in FAILING and key not in failed]

    def _fails_after(self, result: Result) -> bool:
        return self.after[_key(result)]["status"] in FAILING


def try_patch(config: Config, options: Options, progress: Progress) -> Trial:
    addon = _source_of(config)
    load_plugins(config)
    with closing(Session(config)) as session:
        cases = Cases(session, options.seed)
        plan(session, cases, options)  # This refuses bad options before the long part.
        dispatcher = find_dispatcher(session, cases, lambda *step: progress("tracing", *step))
    files = edited_files(addon, dispatcher)
    with closing(Session(config)) as session:  # A new one, so that both sides of the comparison start alike.
        worker = Worker(session, options, Path.cwd())
        before = _check(worker, "as it is", progress)
        tools = selected_tools(session, options)  # Planning has split them into their operations.
        calls = [(tool.name, case) for tool in tools for case, _ in worker.cases.successes(tool)]
        # A call that gives other data each time cannot be compared.
        effects = [(*call, effect) for call in calls if (effect := _effect(session, *call)) == _effect(session, *call)]
    with TemporaryDirectory(prefix="blendcheck-fix-") as folder:
        copy = _patched_config(config, addon, files, Path(folder).resolve())
        try:
            session = Session(copy)
        except CannotRun as error:
            raise CannotRun(f"the patched copy does not run: {error}") from None
        with closing(session):
            after = _check(Worker(session, options, Path.cwd()), "patched", progress)
            suspects = [(tool, case) for tool, case, effect in effects if _effect(session, tool, case) != effect]
        # Some state outlives a file load, such as the brushes that sculpting links, so new Blenders must confirm it.
        pairs = zip(suspects, _effects_anew(config, suspects), _effects_anew(copy, suspects), strict=True)
        different = [tool for (tool, _), plain, patched in pairs if plain != patched]
    return Trial(addon, dispatcher, files, before, after, len(effects), different)


def _source_of(config: Config) -> Path:
    for path in (config.resolve(config.blender.addon), config.resolve(f"{config.blender.addon}.py")):
        if (path / "__init__.py").is_file() or (path.is_file() and path.suffix == ".py"):
            return path.resolve()
    raise CannotRun(f"a patch needs the add-on's source: make blender.addon its folder or its .py file; {BY_HAND}")


def _patched_config(config: Config, addon: Path, files: dict[Path, bytes], folder: Path) -> Config:
    """Copy the add-on, with links to its neighbours, which it may look for by their place."""
    copy = folder / addon.name
    if addon.is_dir():
        unwanted = shutil.ignore_patterns(".git", ".venv", "node_modules", "__pycache__")
        shutil.copytree(addon, copy, ignore=unwanted, ignore_dangling_symlinks=True, copy_function=shutil.copyfile)
    for path, data in files.items():
        (folder / path.relative_to(addon.parent)).write_bytes(data)
    for neighbour in addon.parent.iterdir():
        with suppress(OSError):  # The copy is there already, or Windows allows no links.
            (folder / neighbour.name).symlink_to(neighbour, neighbour.is_dir())
    blender = config.blender.model_copy(update={"addon": str(copy)})
    sandbox = config.sandbox.model_copy(update={"folders": [*config.sandbox.folders, str(folder)]})
    return config.model_copy(update={"blender": blender, "sandbox": sandbox})


def _check(worker: Worker, stage: str, progress: Progress) -> Results:
    results: Results = {}
    jobs = plan(worker.session, worker.cases, worker.options)
    for number, job in enumerate(jobs):
        progress(stage, number, len(jobs), job.tool or job.check)
        results |= {_key(result): result for result in worker.run(job)}
    return results


def _effect(session: Session, tool: str, case: Case) -> object:
    """Whether the call succeeds, what it changes in the data, and the mode that it ends in."""
    try:
        seen = session.run(session.tool(tool), case)
    except (Skip, Untested, Lost) as error:
        return type(error)
    changes = render(seen.data_changes).replace(str(session.host.sandbox.root), "")
    return seen.reply.ok, changes, seen.after.mode


def _effects_anew(config: Config, calls: list[tuple[str, Case]]) -> list[object]:
    if not calls:
        return []
    with closing(Session(config)) as session:
        operations.split(session)
        return [_effect(session, *call) for call in calls]


def _key(result: Result) -> tuple[str, str, str]:
    return result["tool"], result["check"], result["case"]
