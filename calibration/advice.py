"""Draws random pieces of advice on the real tool lists, each beside its tool, for an audit.

python calibration/advice.py SEED [FOLDER]
"""

import json
import random
import sys
from pathlib import Path

from blendcheck.scoring.definitions import parse
from blendcheck.scoring.estimate import estimate

SIZE = 50


def main(seed: str, folder: str | Path = Path(__file__).parents[2] / "shared/data/tools") -> None:
    pieces = []
    for path in sorted(Path(folder).glob("*.json")):
        definitions = json.loads(path.read_bytes())["tools"]
        for definition, tool in zip(definitions, estimate(path.stem, parse(definitions))["tools"], strict=True):
            edits = {reasons["edit"] for reasons in tool["reasons"].values()} - {None}
            pieces += [(path.stem, definition, edit) for edit in sorted(edits)]
    print(f"{SIZE} of {len(pieces)} pieces")
    for number, (server, definition, edit) in enumerate(random.Random(int(seed)).sample(pieces, SIZE), 1):
        parameters = definition["inputSchema"].get("properties", {})
        print(f"\n{number}. {server} {definition['name']}({', '.join(parameters)})")
        print("  ", " ".join(definition["description"].split()))
        print("   >", edit)


if __name__ == "__main__":
    main(*sys.argv[1:])
