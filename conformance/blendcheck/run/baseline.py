"""Known failures, by tool and check, so that only new and stale ones fail a run."""

import json
from pathlib import Path

from blendcheck.model.config import Config
from blendcheck.model.errors import CannotRun
from blendcheck.model.options import Options
from blendcheck.model.report import Result
from blendcheck.reports.output import write_text

SCHEMA_VERSION = 1
DEFAULT_NAME = "blendcheck-baseline.json"
MAX_BYTES = 10_000_000
Entry = tuple[str, str]  # tool and check


class Baseline:
    def __init__(self, path: Path | None, options: Options) -> None:
        self.path, self._options = path, options
        self.known = _read(path) if path and (path.exists() or not options.update_baseline) else set()

    @classmethod
    def of(cls, config: Config, options: Options) -> "Baseline":
        named = options.baseline or (config.baseline and config.resolve(config.baseline))
        if named:
            return cls(Path(named), options)
        default = config.root / DEFAULT_NAME
        return cls(default if options.update_baseline or default.exists() else None, options)

    def stale_results(self, results: list[Result], whole_run: bool) -> list[Result]:
        message = "it is in the baseline, but no longer fails: remove the entry, or run with --update-baseline"
        return [
            Result(tool=tool, check=check, case="", status="fail", message=message, findings=[], seconds=0, stale=True)
            for tool, check in self.stale(results, whole_run)
        ]

    def excuses(self, result: Result) -> bool:
        listed = self._options.update_baseline or (result["tool"], result["check"]) in self.known
        return listed and result["status"] in ("fail", "untested")

    def stale(self, results: list[Result], whole_run: bool) -> list[Entry]:
        """Entries that this run shows to be no longer needed."""
        options = self._options
        if options.case or options.fault:
            return []
        statuses: dict[Entry, set[str]] = {}
        for result in results:
            statuses.setdefault((result["tool"], result["check"]), set()).add(result["status"])
        tools = {tool for tool, _ in statuses}

        def is_stale(tool: str, check: str) -> bool:
            if tool not in tools:
                return whole_run
            # Chains are a sample, and another sample may find the failure again.
            return (tool, check) in statuses and check != "chains" and not statuses[tool, check] & {"known", "error"}

        return sorted(entry for entry in self.known if is_stale(*entry))

    def write(self, results: list[Result], whole_run: bool) -> None:
        """Record the run's failures. Entries for what did not run stay."""
        assert self.path
        failing = {(result["tool"], result["check"]) for result in results if result["status"] == "known"}
        chained = {
            (result["tool"], "chains")
            for result in results
            if (result["check"], result["status"]) == ("chains", "pass")
        }
        known: dict[str, list[str]] = {}
        for tool, check in sorted(self.known - set(self.stale(results, whole_run)) - chained | failing):
            known.setdefault(tool, []).append(check)
        write_text(self.path, json.dumps({"schemaVersion": SCHEMA_VERSION, "known": known}, indent=2) + "\n")


def _read(path: Path) -> set[Entry]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise CannotRun(f"the baseline {path} is larger than the limit of {MAX_BYTES // 10**6} MB")
        stored = json.loads(path.read_bytes())
    except OSError as error:
        raise CannotRun(f"cannot read the baseline {path}: {error.strerror}. --update-baseline writes one.") from None
    except (ValueError, RecursionError) as error:
        raise CannotRun(f"the baseline {path} is not valid JSON: {error}") from None
    if not isinstance(stored, dict) or not isinstance(stored.get("known"), dict):
        raise CannotRun(f'{path} is not a baseline: it has no "known" table')
    if stored.get("schemaVersion") != SCHEMA_VERSION:
        raise CannotRun(f"the baseline {path} has schemaVersion {stored.get('schemaVersion')!r}, not {SCHEMA_VERSION}")
    for tool, checks in stored["known"].items():
        if not isinstance(checks, list) or not all(isinstance(check, str) for check in checks):
            raise CannotRun(f"the baseline {path}: {tool!r} must have a list of check ids, not {checks!r:.100}")
    return {(tool, check) for tool, checks in stored["known"].items() for check in checks}
