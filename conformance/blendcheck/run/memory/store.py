"""The results of earlier runs, in the user's cache folder. Each counts while what it depended on is the same."""

import contextlib
import copy
import functools
import json
import time
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

from blendcheck.model import jsontree
from blendcheck.model.config import Config
from blendcheck.model.report import FAILING, Result, Tool
from blendcheck.run.memory import surroundings
from blendcheck.run.memory.outline import Outline, digest, outline
from blendcheck.run.memory.usage import Usage
from blendcheck.sandbox import cache

VERSION = 1  # A file of another version is ignored. It is only a cache.
MAX_CONFIGS = 50


class Place(NamedTuple):
    file: str
    function: str


class Record(TypedDict):
    results: list[Result]
    profiles: list[Tool]
    server: str
    tools: dict[str, str]
    run: str  # the key of the `Run` that it came from


class Code(TypedDict):
    functions: list[Place]
    digest: str


class Run(TypedDict):
    """The code and files of one run, as they were then."""

    tools: dict[str, Code]
    shared: Code
    files: list[str]  # those that are judged function by function
    surroundings: str
    starts: dict[str, dict[str, tuple[int, int]]]  # by file and function, its first and last line


class Memory:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._path = cache.folder() / "runs" / f"{digest(str(config.path))}.json"
        self._started = time.time_ns()
        self._outline = functools.cache(lambda file: outline(Path(file)))
        self._verdicts: dict[tuple[str, str], bool] = {}
        self._usages: list[tuple[Usage, list[Result]]] = []
        self._shared: dict[object, list[str]] = {}  # by worker

    @functools.cached_property
    def _stored(self) -> dict[str, Any]:
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
            stored: dict[str, Any] = json.loads(self._path.read_bytes())
            if stored["version"] == VERSION:
                return stored
        return {"version": VERSION, "jobs": {}, "runs": {}}

    def record(self, job: str) -> Record | None:
        record: Record | None = self._stored["jobs"].get(job)
        return record

    def has_failed(self, job: str) -> bool:
        record = self.record(job)
        return bool(record and any(result["status"] in FAILING for result in record["results"]))

    def is_unchanged(self, record: Record, tool: str | None) -> bool:
        """Whether a tool's code is as it was in the record's run. With no tool, whether all that they share is."""
        key = record["run"], tool or ""
        if key not in self._verdicts:
            run: Run | None = self._stored["runs"].get(record["run"])
            if not run:
                self._verdicts[key] = False
            elif tool:
                self._verdicts[key] = tool not in run["tools"] or self._holds(run["tools"][tool])
            else:
                self._verdicts[key] = self._holds(run["shared"]) and run["surroundings"] == self._surroundings(
                    run["files"]
                )
        return self._verdicts[key]

    def recall(self, record: Record) -> tuple[list[Result], list[Tool]]:
        """A record's results and profiles, with each line number moved to where its function now is."""
        results, profiles = copy.deepcopy((record["results"], record["profiles"]))
        run: Run = self._stored["runs"][record["run"]]
        for _, source in jsontree.walk([results, [profile.get("handler") for profile in profiles]]):
            if isinstance(source, dict) and {"file", "line", "code"} <= source.keys():
                source["line"] += self._shift(run, source["file"], source["line"])
        return results, profiles

    def note(self, usage: Usage, results: list[Result], worker: object) -> None:
        self._usages.append((usage, results))
        self._shared[worker] = usage["shared"]

    def save(self, profiles: dict[str, Tool]) -> None:
        """Add the jobs that have been noted. A cache that cannot be written is no reason to fail a run."""
        if not self._usages:
            return
        key, jobs, runs = str(self._started), self._stored["jobs"], self._stored["runs"]
        if run := self._this_run():
            runs[key] = run
        for usage, results in self._usages:
            own = [profiles[result["tool"]] for result in results if len(results) == 1]
            jobs[usage["job"]] = Record(
                results=results, profiles=own, server=usage["server"], tools=usage["tools"], run=key
            )
        self._stored["runs"] = {key: runs[key] for key in {record["run"] for record in jobs.values()} & runs.keys()}
        with contextlib.suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.write_text(json.dumps(self._stored), encoding="utf-8")
            for old in sorted(self._path.parent.glob("*.json"), key=lambda path: -path.stat().st_mtime)[MAX_CONFIGS:]:
                old.unlink()

    def _this_run(self) -> Run | None:
        """None if a file has been edited since the run began, since it is then unknown which version ran."""
        lines: dict[str, set[str]] = defaultdict(set)
        for usage, _ in self._usages:
            for tool, functions in usage["code"].items():
                lines[tool].update(functions)
        shared = {line for functions in self._shared.values() for line in functions}
        everything = shared.union(*lines.values())
        earlier = {file for run in self._stored["runs"].values() for file in run["files"]}
        files = sorted({line.rpartition(":")[0] for line in everything} | earlier)
        stamps = surroundings.stamps(self._config, list(map(Path, files)))
        if stamps is None or any(changed >= self._started for _, changed in stamps.values()):
            return None
        cached = [place for place in self._places(everything) if self._function(place).is_cached]
        return Run(
            tools={tool: self._code(self._places(functions)) for tool, functions in lines.items()},
            shared=self._code([*self._places(shared), *cached]),
            files=files,
            surroundings=self._surroundings(files, stamps),
            starts={file: {name: it[:2] for name, it in self._outline(file).functions.items()} for file in files},
        )

    def _places(self, lines: set[str]) -> list[Place]:
        split = (line.rpartition(":") for line in lines)
        found = {(file, self._outline(file).function_at(int(number))) for file, _, number in split}
        return sorted(Place(file, function) for file, function in found if function)

    def _function(self, place: Place) -> Any:
        return self._outline(place[0]).functions.get(place[1])

    def _code(self, places: list[Place]) -> Code:
        return Code(functions=places, digest=digest([getattr(self._function(place), "digest", "") for place in places]))

    def _holds(self, code: Code) -> bool:
        return self._code(code["functions"])["digest"] == code["digest"]

    def _surroundings(self, files: list[str], stamps: surroundings.Stamps | None = None) -> str:
        stamps = stamps or surroundings.stamps(self._config, list(map(Path, files))) or {}
        outlines: list[Outline] = list(map(self._outline, files))
        others = sorted((file, stamp) for file, stamp in stamps.items() if str(Path(file).resolve()) not in files)
        return digest([others, [found.rest for found in outlines]])

    def _shift(self, run: Run, name: str, line: int) -> int:
        """`name` is a file as a finding gives it: relative to the add-on's folder."""
        ending = "/" + name.replace("../", "")
        file = min((file for file in run["files"] if Path(file).as_posix().endswith(ending)), key=len, default=None)
        for function, (first, last) in run["starts"][file].items() if file else ():
            if file and first <= line <= last and (now := self._function(Place(file, function))):
                return int(now.first) - first
        return 0
