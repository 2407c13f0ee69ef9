"""Runs `blendcheck check` on altered copies of one server's add-on."""

import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter, defaultdict
from contextlib import contextmanager
from pathlib import Path

import mutants
import tomli_w


class Subject:
    def __init__(self, config, addon=None):
        self._folder = config.parent
        self._config = tomllib.loads(config.read_text(encoding="utf-8"))
        self.addon = addon or (self._folder / self._config["blender"]["addon"]).resolve()
        command = self._config["server"]["command"]
        if (self._folder / command[0]).exists():
            command[0] = str(self._folder / command[0])
        self._unaltered = {}

    def reach(self, found):
        """For each watched place, the tools whose calls ran it, most often first. It takes one run of every tool."""
        with self._copy(mutants.marks(self.addon, found)) as work:
            shutil.copy(Path(__file__).with_name("marks.py"), work / "addon")
            (work / "marks").mkdir()
            options = ["--chain-steps=10"]
            tools = self._check(work, options, sandbox={"folders": [str(work / "marks")]})["toolNames"]
            counts = defaultdict(Counter)
            for line in (work / "marks" / "marks.jsonl").read_text(encoding="utf-8").splitlines():
                place, names = json.loads(line)
                counts[place].update([name for name in names if name in tools][:1])
        return {place: [tool for tool, _ in seen.most_common()] for place, seen in counts.items()}

    def new_failures(self, mutant, tool):
        """The failures of one tool that the unaltered server lacks, as pairs of a check and a fingerprint."""
        failures = self._failures(mutant.edits, tool)
        if failures and tool not in self._unaltered:
            self._unaltered[tool] = self._failures((), tool)
        return failures - self._unaltered.get(tool, set())

    def _failures(self, edits, tool):
        with self._copy(edits) as work:
            results = self._check(work, [f"--tool={tool}"])["results"]
        findings = [(result["check"], finding) for result in results for finding in result["findings"]]
        return {(check, finding["fingerprint"]) for check, finding in findings if finding["severity"] == "fail"}

    @contextmanager
    def _copy(self, edits):
        with tempfile.TemporaryDirectory() as name:
            work = Path(name).resolve()
            shutil.copytree(self.addon, work / "addon", ignore=shutil.ignore_patterns("__pycache__"))
            if (self._folder / "snapshots").exists():
                shutil.copytree(self._folder / "snapshots", work / "snapshots")
            mutants.apply(work / "addon", edits)
            yield work

    def _check(self, work, options, **settings):
        config = {**self._config, **settings, "blender": {**self._config["blender"], "addon": str(work / "addon")}}
        (work / "blendcheck.toml").write_text(tomli_w.dumps(config), encoding="utf-8")
        command = [sys.executable, "-m", "blendcheck", "check", "--json=report.json", *options]
        ended = subprocess.run(command, cwd=work, capture_output=True, text=True)
        if not (work / "report.json").exists():
            sys.exit(f"blendcheck wrote no report:\n{ended.stdout}{ended.stderr}")
        return json.loads((work / "report.json").read_bytes())
