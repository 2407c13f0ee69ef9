"""How many of a server's operations generated cases exercise, and how many of those change the scene.

    python benchmarks/reach.py examples/*.toml --sample 20 --part 1

The operations are shuffled by `--seed` and cut into parts of `--sample`, so that one part can be held back while
another is used for tuning. Configured cases are ignored. Each operation gets the `undo-step` check.
"""

import argparse
import json
import random
import re
from collections import Counter
from contextlib import closing
from pathlib import Path

from blendcheck.cases import hazards, paths
from blendcheck.model import config
from blendcheck.model.options import Options
from blendcheck.run import jobs
from blendcheck.run.worker import Worker
from blendcheck.session.session import Session

NEEDS_WINDOW = re.compile(r"(?i)viewport|view_?3d|3d view|screenshot|opengl|\bgpu\b|window|\bqt|widget")


def outcome(worker, tool, result):
    """One word for what became of an operation. `skipped`, `network` and `window` are left out of the figures."""
    if worker.cases.why_skipped(tool):
        return "skipped"
    calls = worker.cases.log.successes(tool)
    if calls and (calls[0].changes or calls[0].replaced_file):
        return "changed"
    if hazards.uses_network(tool) or (not calls and result["status"] == "skip"):
        return "network"
    if calls:
        return "read" if tool.seems_read_only else "file" if paths.WRITES_FILES & set(tool.words) else "idle"
    return "window" if NEEDS_WINDOW.search(f"{tool.name} {result['message']}") else "missed"


def measure(path, arguments):
    settings = config.load(path)
    for table in settings.tools.values():
        table.cases = []
    options = Options(check=["undo-step"])
    with closing(Session(settings)) as session:
        worker = Worker(session, options, Path.cwd())
        planned = jobs.plan(session, worker.cases, options)
        random.Random(arguments.seed).shuffle(planned)
        sample = planned[arguments.part * arguments.sample :][: arguments.sample]
        for job in [job for job in planned if job.tool in arguments.tool] if arguments.tool else sample:
            before = session.calls
            (result,) = worker.run(job)
            tool = session.tool(job.tool)
            cases = [case.model_dump(exclude_defaults=True, exclude={"name"}) for case in worker.cases.known(tool)]
            detail = json.dumps(cases) if cases else result["message"]
            yield outcome(worker, tool, result), session.calls - before, f"{tool.name} {detail}"
        print(f"{path.stem}: {len(planned)} operations", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("configs", nargs="+", type=Path)
    parser.add_argument("--sample", type=int, default=20)
    parser.add_argument("--part", type=int, default=0)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--tool", action="append", default=[], help="measure this operation, not a sample")
    arguments = parser.parse_args()
    counts, calls = Counter(), 0
    for path in arguments.configs:
        for word, made, detail in measure(path, arguments):
            counts[word] += 1
            calls += made
            print(f"{word:8} {made:3} calls  {detail}", flush=True)
    exercised = counts["changed"] + counts["idle"] + counts["read"] + counts["file"]
    print(f"{dict(counts)} in {calls} calls; exercised {exercised} of {exercised + counts['missed']}")


if __name__ == "__main__":
    main()
