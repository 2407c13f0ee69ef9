"""Counts how many of a server's failures of undo and rollback the patch of `blendcheck fix` clears.

They are the failing results of undo-step, rollback and context, and those of failure-modes in which a refusal leaves
something behind.
"""

import argparse
import os
import random
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

from blendcheck.commands.fixing.trial import try_patch
from blendcheck.model.config import load
from blendcheck.model.options import Options
from blendcheck.session.session import Session

CHECKS = ["undo-step", "rollback", "context", "failure-modes"]


def problems(result):
    findings = [found for found in result["findings"] if found["severity"] == "fail"]
    if result["check"] == "failure-modes":
        findings = [found for found in findings if found.get("transaction")]
    return findings


def show(kind, result):
    titles = [found["title"] for found in problems(result)] or [result["message"]]
    changes = [change["path"] for found in problems(result) for change in found.get("changes", [])]
    print(f"{kind}: {result['tool']} {result['check']}: {titles[0]} {changes[:3]}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", type=Path)
    parser.add_argument("--sample", type=int, metavar="N", help="check only this many tools, drawn by the seed")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--chain-steps", type=int, metavar="N", help="also run chains of this many steps in all")
    arguments = parser.parse_args()
    config, tools = load(arguments.config), []
    if arguments.sample:
        with closing(Session(config)) as session:
            tools = random.Random(arguments.seed).sample(sorted(session.tools), arguments.sample)
    checks = CHECKS + ["chains"] * bool(arguments.chain_steps)
    options = Options(tool=tools, check=checks, seed=arguments.seed, chain_steps=arguments.chain_steps)
    trial = try_patch(config, options, lambda *_: None)

    failing, cleared = Counter(), Counter()
    for key, result in trial.before.items():
        if result["check"] in CHECKS and problems(result):
            after = trial.after[key]
            is_cleared = not problems(after) and after["status"] not in ("untested", "error")
            failing[result["check"]] += 1
            cleared[result["check"]] += is_cleared
            if not is_cleared:
                show("left", after)
    for result in trial.new:
        show("new", result)
    print(trial.dispatcher)
    for check, number in failing.items():
        print(f"{check}: {cleared[check]} of {number}")
    print(f"cleared {cleared.total()} of {failing.total()}, {cleared.total() / max(failing.total(), 1):.0%}")
    print(f"{trial.compared} successful calls compared; different: {trial.different}")
    chains = (result for result in trial.after.values() if result["check"] == "chains")
    print("chains with the patch:", dict(Counter((result["status"], result["message"][:80]) for result in chains)))
    print(f"{sum(os.times()[:4]):.0f} s of CPU")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HYPOTHESIS_STORAGE_DIRECTORY"] = scratch
        main()
