"""Runs every check on a random sample of each server in the corpus, and draws verdicts from the results for an audit.

    python benchmarks/audit.py [NAME...] --folder build/audit --seed 1

It prints 60 failures and 40 passes on tools that change the scene. Judge each against the server's source, or by
repeating it in plain bpy. A report that is in the folder already is used as it is.
"""

import argparse
import json
import random
from contextlib import redirect_stderr
from pathlib import Path

import corpus

from blendcheck.reports.findings import blocks


def check(name, report, tools, seed):
    source = corpus.fetch(name, corpus.CORPUS[name]["version"])
    with report.with_suffix(".log").open("w", buffering=1) as output, redirect_stderr(output):
        names = [tool.name for tool in corpus.operations_of(source)]
        chosen = random.Random(seed).sample(names, min(tools, len(names)))
        corpus.run_check(source, [f"--json={report.resolve()}", *(f"--tool={tool}" for tool in chosen)], output)
    print(name, corpus.summary(json.loads(report.read_bytes())) if report.exists() else "DID NOT RUN", flush=True)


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
    parser.add_argument("servers", nargs="*", default=list(corpus.CORPUS), metavar="NAME")
    parser.add_argument("--folder", type=Path, default=Path("build/audit"))
    parser.add_argument("--tools", type=int, default=8, help="for each server")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    corpus.require_namespaces()
    options.folder.mkdir(parents=True, exist_ok=True)
    reports = [options.folder / f"{name}.json" for name in options.servers]
    for name, report in zip(options.servers, reports, strict=True):
        if not report.exists():
            check(name, report, options.tools, options.seed)
    results = [result for report in reports if report.exists() for result in results_of(report)]
    for status, size in (("fail", 60), ("pass", 40), ("error", len(results))):
        texts = [text for other, text in results if other == status]
        print(f"\n{len(texts)} results are {status}\n")
        for number, text in enumerate(sorted(random.Random(options.seed).sample(texts, min(size, len(texts)))), 1):
            print(f"{number}. {text}")


if __name__ == "__main__":
    main()
