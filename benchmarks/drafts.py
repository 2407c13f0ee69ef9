"""Measures the drafts: checks a stdio server, applies them to its tool list, and checks it again with another seed.

python benchmarks/drafts.py CONFIG [--sample TOOLS]

The second run reaches the server through this file, which rewrites the replies to tools/list and passes all else on.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from pathlib import Path
from statistics import mean

CHECKS = ("undo-step", "rollback", "failure-modes", "annotations")  # The claims and the drafts rest on these.


def relay(report_file, *command):
    drafts = {draft["tool"]: draft for draft in json.loads(Path(report_file).read_bytes())["drafts"]}
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        for line in server.stdout:
            if b'"inputSchema"' in line and "tools" in (message := json.loads(line)).get("result", {}):
                for tool in message["result"]["tools"]:
                    if draft := drafts.get(tool["name"]):
                        tool |= {"description": draft["description"], "annotations": draft["annotations"] or None}
                line = json.dumps(message).encode() + b"\n"
            sys.stdout.buffer.write(line)
            sys.stdout.buffer.flush()


def blendcheck(output, *arguments):
    run = subprocess.run([sys.executable, "-m", "blendcheck", *arguments, f"--json={output}"], capture_output=True)
    if run.returncode > 1:
        sys.exit(run.stderr.decode())
    return json.loads(output.read_bytes())


def describe(title, report, drafted):
    scores = {tool["name"]: tool["tdqs"] for tool in report["score"]["tools"] if tool["judged"]}
    verdicts = Counter(claim["verdict"] for claim in report["claims"])
    wrong_hints = sum(result["check"] == "annotations" and result["status"] == "fail" for result in report["results"])
    print(
        f"{title}: mean {mean(scores.values()):.3f} over {len(scores)} tools, "
        f"{mean(scores[name] for name in drafted & scores.keys()):.2f} over the {len(drafted)} with a draft; "
        f"claims {dict(verdicts)}; {wrong_hints} results with a false hint"
    )
    for claim in report["claims"]:
        if claim["verdict"] == "false":
            print(f"  false: {claim['tool']}: {claim['quote']!r}: {claim['observed']}")


def measure(config, sample, folder):
    import tomli_w

    names = [tool["name"] for tool in blendcheck(folder / "names.json", "score", f"--config={config}")["tools"]]
    chosen = random.Random(1).sample(sorted(names), min(sample, len(names)))
    selection = [*(f"--tool={name}" for name in chosen), *(f"--check={check}" for check in CHECKS)]
    before = blendcheck(folder / "before.json", "check", f"--config={config}", "--seed=0", *selection)
    drafted = {draft["tool"] for draft in before["drafts"]}
    describe("before", before, drafted)

    settings = tomllib.loads(config.read_text(encoding="utf-8"))
    program, *arguments = settings["server"]["command"]
    program = str(config.parent / program) if "/" in program else program
    settings["server"]["command"] = [
        sys.executable,
        __file__,
        "--relay",
        str(folder / "before.json"),
        program,
        *arguments,
    ]
    # The copy lies beside the config, so that its relative paths still hold.
    with tempfile.NamedTemporaryFile("w", suffix=".toml", dir=config.parent, encoding="utf-8") as copy:
        copy.write(tomli_w.dumps(settings))
        copy.flush()
        after = blendcheck(folder / "after.json", "check", f"--config={copy.name}", "--seed=1", *selection)
    describe("after", after, drafted)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", type=Path)
    parser.add_argument("--sample", type=int, default=40, help="how many tools to draw (%(default)s)")
    options = parser.parse_args()
    config = options.config.absolute()
    with tempfile.TemporaryDirectory(dir=config.parent) as folder:
        measure(config, options.sample, Path(folder))


if __name__ == "__main__":
    relay(*sys.argv[2:]) if sys.argv[1:2] == ["--relay"] else main()
