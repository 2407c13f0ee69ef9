"""Writes the reference server's registries into the docs. With `--check`, it only fails if they are out of date."""

import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from blendcheck_server.addon.contract import REF_KEYS, Code
from blendcheck_server.addon.registry import TOOLS

DOCS = Path(__file__).resolve().parents[1] / "docs"


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [headings, ["---"] * len(headings), *rows])


def listed(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def tables() -> dict[str, str]:
    return {
        "ref-keys": table(["Key", "Names"], ([f"`{key}`", meaning] for key, meaning in REF_KEYS.items())),
        "error-codes": table(["Code", "Cause"], ([f"`{code.name}`", code.value] for code in Code)),
        "tools": table(
            ["Tool", "Parameters (`?` is optional)", "What it does"],
            (
                [
                    f"`{name}`",
                    listed(
                        key + "?" * (key not in tool.input_schema["required"])
                        for key in tool.input_schema["properties"]
                    ),
                    re.sub(
                        r",? as one undo step| One undo step\.", "", tool.definition()["description"].partition("\n")[0]
                    ),
                ]
                for name, tool in sorted(TOOLS.items())
            ),
        ),
    }


def main(check: bool) -> None:
    generated = tables()
    for page in (DOCS / "contract.md", DOCS / "reference-server.md"):
        text = page.read_text(encoding="utf-8")
        block = r"(<!-- generated: (\S+) -->\n).*?(<!-- end -->)"
        current = re.sub(block, lambda match: match[1] + generated[match[2]] + match[3], text, flags=re.DOTALL)
        if check and current != text:
            sys.exit(f"{page.name} is out of date: run python scripts/server_docs.py")
        if current != text:
            page.write_text(current, encoding="utf-8")


if __name__ == "__main__":
    main(check="--check" in sys.argv)
