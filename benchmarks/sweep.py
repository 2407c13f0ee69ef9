"""Changes each writable RNA property of each file, one at a time, and counts the changes that a snapshot sees.

    python benchmarks/sweep.py [--blendiff] [--sample N] [--seed N] [--json FILE] FILE_OR_FOLDER...

It exits with 1 if fewer than 99.9% of the changes that Blender keeps are seen. Files are changed only in a copy.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

WORKER = Path(__file__).with_name("sweep_worker.py")
GOAL = 0.999


def sweep(file, journal, options):
    """The outcome of each trial. When a change crashes Blender, a new one takes up after it."""
    outcomes = {}
    while True:
        journal.write_text("")
        settings = {"file": str(file), "journal": str(journal), "start": max(outcomes, default=-1) + 1} | options
        worker = subprocess.run([sys.executable, WORKER, json.dumps(settings)], capture_output=True, cwd=journal.parent)
        entries = [json.loads(line) for line in journal.read_text().splitlines()]
        outcomes |= {entry["trial"]: entry for entry in entries}
        if worker.returncode == 0:
            return list(outcomes.values())
        if not entries or worker.returncode == 1:
            sys.exit(f"{file}: {entries[-1:]}\n{worker.stderr.decode(errors='replace')[-3000:]}")


def report(results, with_blendiff):
    outcomes = Counter(result["outcome"] for result in results)
    kept = [result for result in results if result["outcome"] in ("seen", "missed", "snapshot crashed")]
    share = outcomes["seen"] / len(kept)
    print(", ".join(f"{number:,} {outcome}" for outcome, number in outcomes.most_common()))
    print(f"blendcheck sees {outcomes['seen']:,} of {len(kept):,} kept changes: {share:.3%}")
    if with_blendiff:
        theirs = sum(result.get("blendiff", False) for result in kept)
        print(f"blendiff sees {theirs:,} of them: {theirs / len(kept):.3%}")
    for outcome in ("missed", "snapshot crashed", "not saved", "Blender crashed"):
        for name, number in Counter(r["property"] for r in results if r["outcome"] == outcome).most_common():
            print(f"  {outcome}: {name} ({number})")
    return share


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--blendiff", action="store_true", help="also count the changes that blendiff sees")
    parser.add_argument("--sample", type=int, help="try only this many properties of each file")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--json", type=Path, help="write every trial here")
    arguments = parser.parse_args()
    options = {"blendiff": arguments.blendiff, "sample": arguments.sample, "seed": arguments.seed}
    results = []
    with tempfile.TemporaryDirectory() as scratch:
        for index, path in enumerate(arguments.paths):
            copy = Path(scratch, str(index))
            source = path if path.is_dir() else path.parent  # with its neighbours, which it may link
            for file in source.rglob("*.blend"):
                (copy / file.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy / file.relative_to(source))
            for file in sorted(copy.rglob("*.blend")) if path.is_dir() else [copy / path.name]:
                found = sweep(file, Path(scratch, "journal"), options)
                results += [result | {"file": file.name} for result in found]
                print(f"{file.name}: {len(found):,} trials", file=sys.stderr, flush=True)
                if arguments.json:
                    arguments.json.write_text(json.dumps(results))
    return 0 if report(results, arguments.blendiff) >= GOAL else 1


if __name__ == "__main__":
    sys.exit(main())
