"""Checks a random sample of each server's tools, and draws verdicts from the results for an audit.

    python benchmarks/audit.py CONFIG... --folder build/audit --seed 1

It prints 60 failures and 40 passes on tools that change the scene. Judge each against the server's source, or by
repeating it in plain bpy. A report that is in the folder already is used as it is.
"""

import argparse
import json
import random
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from blendcheck.model.config import load
from blendcheck.reports.findings import blocks
from blendcheck.session.session import Session

CHECKS = (
    *("refs-match", "refs-resolve", "undo-step", "rollback", "failure-modes"),
    *("envelope", "main-thread", "context", "annotations"),
)


def check(config, report, tools, seed):
    with closing(Session(load(config))) as session:
        names = list(session.tools)
    chosen = random.Random(seed).sample(names, min(tools, len(names)))
    flags = [*(f"--tool={name}" for name in chosen), *(f"--check={check}" for check in CHECKS)]
    command = [sys.executable, "-m", "blendcheck", "check", f"--config={config}", f"--json={report}", *flags]
    print(config.stem, *subprocess.run(command, capture_output=True, text=True).stdout.splitlines()[-2:], flush=True)


def results_of(path):
    """The failures, the passes on tools that change the scene, and the errors."""
    report = json.loads(path.read_bytes())
    changing = {tool["name"]: tool for tool in report["tools"] if tool["changes"]}
    for result in report["results"]:
        if result["status"] == "pass" and result["tool"] in changing:
            call = json.dumps(changing[result["tool"]]["cases"][0])
            yield "pass", f"{path.stem}: PASS {result['check']}  {result['tool']}  {result['message']}\n  {call}"
        elif result["status"] in ("fail", "error"):
            yield result["status"], f"{path.stem}: {next(blocks([result]))}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("configs", nargs="+", type=Path)
    parser.add_argument("--folder", type=Path, default=Path("build/audit"))
    parser.add_argument("--tools", type=int, default=15, help="for each server")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    reports = [options.folder / f"{config.stem}.json" for config in options.configs]
    for config, report in zip(options.configs, reports, strict=True):
        if not report.exists():
            check(config, report, options.tools, options.seed)
    results = [result for report in reports if report.exists() for result in results_of(report)]
    for status, size in (("fail", 60), ("pass", 40), ("error", len(results))):
        texts = [text for other, text in results if other == status]
        print(f"\n{len(texts)} results are {status}\n")
        for number, text in enumerate(sorted(random.Random(options.seed).sample(texts, min(size, len(texts)))), 1):
            print(f"{number}. {text}")


if __name__ == "__main__":
    main()
