"""Alters an add-on one place at a time, and counts the mutants that `blendcheck check` catches.

    python benchmarks/mutation/run.py [--server NAME] [--sample N] [--seed N] [--mutant ID]

A mutant is caught if it has a failure that the unaltered server lacks. Each survivor needs an entry in survivors.toml,
and counts as a miss until it has one. The exit status is 1 if one lacks an entry, if an entry is for a mutant that is
caught or gone, or if under 95% of the mutants that break the contract are caught. blenderlens must have been installed
by `nox -s peers`, and needs Blender 5.2.
"""

import argparse
import hashlib
import sys
import tomllib
from collections import Counter
from pathlib import Path

import mutants
from subject import Subject

ROOT = Path(__file__).resolve().parents[2]
SERVERS = {
    "reference": (ROOT / "blendcheck.toml", ROOT / "server" / "blendcheck_server" / "addon"),
    "blenderlens": (ROOT / "examples" / "blenderlens-mcp.toml",),
}
GOAL = 0.95
TOOLS_PER_MUTANT = 6  # Shared code is reached by most tools, and each one tried costs a run.


def candidates(subject):
    """Each mutant, with the tools that reach it."""
    found = mutants.find(subject.addon)
    reach = subject.reach(found)

    def tools_of(mutant):
        return reach.get(mutants.key(mutant.watched), [])

    moved = [(mutant, [tool]) for tool, mutant in mutants.moved_pushes(subject.addon, found, tools_of)]
    return [*((mutant, tools_of(mutant)) for mutant in found), *moved]


def sample(pairs, size, seed):
    """Take the kinds in turn. The order is by a hash of the id, so that an edit elsewhere leaves the sample alone."""
    turns, ranked = Counter(), []
    for mutant, tools in sorted(pairs, key=lambda pair: hashlib.sha256(f"{seed}{pair[0].id}".encode()).digest()):
        turns[mutant.kind] += 1
        ranked.append((turns[mutant.kind], mutant, tools))
    return [(mutant, tools) for _, mutant, tools in sorted(ranked, key=lambda entry: entry[0])[:size]]


def judge(subject, mutant, tools, explained):
    """Returns the verdict and its reason."""
    tried = tools[:TOOLS_PER_MUTANT]
    for tool in tried:
        if failures := subject.new_failures(mutant, tool):
            return "caught", f"{tool}: {', '.join(sorted({check for check, _ in failures}))}"
    how = f"survived {', '.join(tried)}" if tried else "no call reached it"
    verdict, why = explained.get(mutant.id, ("unexplained", "Add it to survivors.toml."))
    return verdict, f"{how}. {why}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--server", choices=SERVERS, action="append", help="by default, all")
    parser.add_argument("--sample", type=int, default=16, metavar="N", help="mutants for each server (default 16)")
    parser.add_argument("--seed", type=int, default=3)
    parser.add_argument("--mutant", action="append", metavar="ID", help="run only this one, of --server (repeatable)")
    options = parser.parse_args()
    survivors = tomllib.loads(Path(__file__).with_name("survivors.toml").read_text(encoding="utf-8"))
    verdicts, stale = Counter(), []
    for server in options.server or SERVERS:
        subject = Subject(*SERVERS[server])
        pairs = candidates(subject)
        print(f"{server}: {len(pairs)} mutants, {sum(bool(tools) for _, tools in pairs)} reached", flush=True)
        stale += survivors[server].keys() - {mutant.id for mutant, _ in pairs}
        if options.mutant:
            chosen = [(mutant, tools) for mutant, tools in pairs if mutant.id in options.mutant]
        else:
            chosen = sample(pairs, options.sample, options.seed)
        for mutant, tools in chosen:
            verdict, reason = judge(subject, mutant, tools, survivors[server])
            verdicts[verdict] += 1
            if verdict == "caught" and mutant.id in survivors[server]:
                stale.append(mutant.id)
            print(f"{verdict:11} {mutant.id} (line {mutant.line})  {reason}", flush=True)
    if not verdicts:
        parser.error("no mutant was selected")
    breaking = verdicts["caught"] + verdicts["miss"] + verdicts["unexplained"]
    share = verdicts["caught"] / breaking if breaking else 1
    print(", ".join(f"{count} {verdict}" for verdict, count in verdicts.items()))
    print(f"{share:.0%} of the {breaking} mutants that break the contract were caught (goal {GOAL:.0%})")
    if stale:
        print(f"Remove these from survivors.toml: {', '.join(stale)}")
    return 1 if share < GOAL or verdicts["unexplained"] or stale else 0


if __name__ == "__main__":
    sys.exit(main())
