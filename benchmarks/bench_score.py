"""Times the estimate against `tdqs lint`, side by side, on real definitions from ../shared/data."""

import json
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from tdqs import lint_server

from blendcheck.scoring.definitions import parse
from blendcheck.scoring.estimate import estimate
from blendcheck.scoring.language import tally
from blendcheck.scoring.words import stem, vocabulary

DATA = Path(__file__).parents[2] / "shared/data/tools"
ROUNDS = 7
# `tdqs lint` refuses more than 500 tools. Its limit is lifted, so that both commands get the same file.
LINT = (
    "import sys, tdqs; sys.modules['tdqs.parse_tool_definitions']._MAX_TOOL_COUNT = 10**6; "
    "import runpy; runpy.run_module('tdqs', run_name='__main__')"
)


def compare(title, ours, theirs, clock=time.perf_counter):
    """The best of several interleaved rounds."""
    best = [float("inf")] * 2
    for _ in range(ROUNDS):
        for index, job in enumerate((ours, theirs)):
            for cached in (stem, vocabulary, tally):
                cached.cache_clear()
            start = clock()
            job()
            best[index] = min(best[index], clock() - start)
    print(f"{title:30} score {best[0] * 1000:7.1f} ms   tdqs lint {best[1] * 1000:7.1f} ms   {best[0] / best[1]:.2f}x")


def measure(size, real, file):
    entries = [
        {**tool, "name": tool["name"] if number < len(real) else f"{tool['name']}_{number}"}
        for number, tool in enumerate(islice(cycle(real), size))
    ]
    file.write_text(json.dumps({"tools": entries}), encoding="utf-8")

    def command(*arguments):
        return lambda: subprocess.run([sys.executable, *arguments, "--file", file], check=True, capture_output=True)

    ours, theirs = command("-m", "blendcheck", "score"), command("-c", LINT, "lint", "--fail-on", "never")
    compare(f"{size:,} tools, whole command", ours, theirs)
    tools = parse(entries)
    compare(
        f"{size:,} tools, CPU in process",
        lambda: estimate("s", tools),
        lambda: lint_server(server_name="s", tools=tools),
        time.process_time,
    )


def main():
    if not DATA.is_dir():
        print("skipped: ../shared/data is absent")
        return
    real = {
        tool["name"]: tool for path in sorted(DATA.glob("*.json")) for tool in json.loads(path.read_bytes())["tools"]
    }
    with tempfile.TemporaryDirectory() as folder:
        for size in (10, 1000):
            measure(size, list(real.values()), Path(folder, "tools.json"))


if __name__ == "__main__":
    main()
