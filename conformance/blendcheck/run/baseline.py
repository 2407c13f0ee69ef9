"""Known failures, by tool, check and fingerprint, so that only new and stale ones fail a run."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from blendcheck.checks.registry import CHECKS, SpanningCheck
from blendcheck.checks.rule import CRASH
from blendcheck.checks.verdict import failures
from blendcheck.model.case import whole_of
from blendcheck.model.config import Config
from blendcheck.model.errors import CannotRun
from blendcheck.model.finding import Finding
from blendcheck.model.options import Options
from blendcheck.model.report import Result
from blendcheck.model.text import printable
from blendcheck.reports.output import write_text

SCHEMA_VERSION = 2
DEFAULT_NAME = "blendcheck-baseline.json"
MAX_BYTES = 10_000_000
UNTESTED = "untested"  # stands for the fingerprint of a result that could not be tested
ANY = "*"  # An entry of version 1 has no fingerprint. It covers any failure but a crash or lost data.


class Entry(NamedTuple):
    tool: str
    check: str
    fingerprint: str


class Baseline:
    def __init__(self, config: Config, options: Options) -> None:
        named = options.baseline or (config.baseline and config.resolve(config.baseline))
        self._path = Path(named) if named else config.root / DEFAULT_NAME
        self._options = options
        is_required = named and not options.update_baseline
        self._entries = _read(self._path) if is_required or self._path.exists() else set()

    def excuse(self, result: Result) -> None:
        """Mark the findings that are known, and the result if it has no other."""
        failed = failures(result["findings"])
        for found in failed:
            if self._covers(result, found["fingerprint"], is_grave=_is_grave(found)):
                found["known"] = True
        is_known_failure = failed and all(found.get("known") for found in failed)
        if is_known_failure or (result["status"] == "untested" and self._covers(result, UNTESTED, is_grave=False)):
            result["status"] = "known"

    def stale_results(self, results: list[Result], has_every_tool: bool) -> list[Result]:
        """A failing result for each entry that this run shows to be no longer needed."""
        return [_stale_result(entry) for entry in sorted(self._stale(results, has_every_tool))]

    def write(self, results: list[Result], has_every_tool: bool) -> None:
        """Record the run's failures. Entries for what did not run stay."""
        failing = {entry for result in results for entry in _entries_of(result)}
        judged = {(it["tool"], it["check"]) for it in results if it["status"] in ("pass", "warn", "known")}
        judged |= {(whole_of(tool), check) for tool, check in judged if has_every_tool}
        replaced = set() if self._is_partial else {entry for entry in self._entries if entry[:2] in judged}
        known: dict[str, dict[str, list[str]]] = {}
        for tool, check, fingerprint in sorted(
            self._entries - self._stale(results, has_every_tool) - replaced | failing
        ):
            known.setdefault(tool, {}).setdefault(check, []).append(fingerprint)
        write_text(self._path, json.dumps({"schemaVersion": SCHEMA_VERSION, "known": known}, indent=2) + "\n")

    @property
    def _is_partial(self) -> bool:
        return bool(self._options.case or self._options.fault or self._options.last_failed)

    def _covers(self, result: Result, fingerprint: str, is_grave: bool) -> bool:
        if self._options.update_baseline or (result["tool"], result["check"], fingerprint) in self._entries:
            return True
        names = (result["tool"], whole_of(result["tool"]))
        return not is_grave and any((name, result["check"], ANY) in self._entries for name in names)

    def _stale(self, results: list[Result], has_every_tool: bool) -> set[Entry]:
        if self._is_partial:
            return set()
        tools = {name for result in results for name in (result["tool"], whole_of(result["tool"]))}
        ran = {(result["tool"], result["check"]) for result in results}
        if has_every_tool:  # An entry of version 1 covers all the operations of its tool.
            ran |= {(whole_of(tool), check) for tool, check in ran}
        unsure = {(it["tool"], it["check"]) for it in results if it["status"] in ("error", "untested")}
        met = {entry for result in results for entry in _entries_of(result)}
        met |= {Entry(name, entry.check, ANY) for entry in met for name in (entry.tool, whole_of(entry.tool))}

        def is_stale(entry: Entry) -> bool:
            if entry.tool not in tools:
                return has_every_tool
            is_a_sample = isinstance(CHECKS.get(entry.check), SpanningCheck)  # Another one may find the failure again.
            return entry[:2] in ran and entry[:2] not in unsure and not is_a_sample and entry not in met

        return set(filter(is_stale, self._entries))


def _is_grave(found: Finding) -> bool:
    return found["rule"] == CRASH.id or found["harm"] == "lost-data"


def _entries_of(result: Result) -> list[Entry]:
    fingerprints = [found["fingerprint"] for found in failures(result["findings"])]
    if result["status"] == "known" and not fingerprints:
        fingerprints = [UNTESTED]
    return [Entry(result["tool"], result["check"], fingerprint) for fingerprint in fingerprints]


def _stale_result(entry: Entry) -> Result:
    what = "it" if entry.fingerprint == ANY else entry.fingerprint
    message = f"{what} is in the baseline, but no longer fails: remove the entry, or run with --update-baseline"
    return Result(
        tool=entry.tool, check=entry.check, case="", status="fail", message=message, findings=[], seconds=0, stale=True
    )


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
    version = stored.get("schemaVersion")
    if version not in (1, SCHEMA_VERSION):
        raise CannotRun(f"the baseline {path} has schemaVersion {version!r:.20}, not 1 or {SCHEMA_VERSION}")
    entries = set[Entry]()
    for tool, checks in stored["known"].items():
        if version == 1 and _is_texts(checks):
            checks = {check: [ANY] for check in checks}
        elif version == 1 or not (isinstance(checks, dict) and all(map(_is_texts, checks.values()))):
            form = "a list of check ids" if version == 1 else "a table of check ids, each with a list of fingerprints"
            raise CannotRun(printable(f"the baseline {path}: {tool!r} must have {form}, not {checks!r:.100}"))
        entries.update(Entry(tool, check, text) for check, texts in checks.items() for text in texts)
    return entries


def _is_texts(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)
