"""Records what some of the specimens do, for the tests beside it. Run it again when `Observation` changes."""

import dataclasses
import json
from contextlib import closing
from pathlib import Path

from blendcheck.checks.rules.faults import fault_points
from blendcheck.model.case import Case
from blendcheck.model.config import load
from blendcheck.session import history
from blendcheck.session.session import Session

HERE = Path(__file__).parent
MOVE = {"objectName": "Target", "location": [1, 2, 3]}
CALLS = {
    "move_object": MOVE,
    "move_push_first": MOVE,
    "move_not_restored": MOVE,
    "create_two_pushes": {"name": "Marker"},
    "create_echo": {"name": "Cube"},
    "create_numbered": {"name": "Cube"},
    "strip_faces_harmless": {"objectName": "Cube"},
    "create_hidden_error": {"name": "Cube"},
}


def plain(seen):
    """Without the parts of the trace that hold this machine's paths."""
    fields = dataclasses.asdict(seen)
    fields["trace"] |= {"entered": [], "atStart": [], "sites": [], "functions": []}
    return fields | {"tool": seen.tool.definition}


def main():
    lines = []
    with closing(Session(load(HERE.parent / "specimens" / "blendcheck.toml"))) as session:
        for name, arguments in CALLS.items():
            tool, case = session.tool(name), Case(fixture="stage", arguments=arguments)
            seen = session.run(tool, case)
            record = {"seen": plain(seen)}
            if seen.steps_added:
                record["trip"] = dataclasses.asdict(history.round_trip(session, seen))
            if name.startswith("move") and fault_points(seen):
                record["faulted"] = plain(session.run(tool, case, fault_points(seen)[-1]))
            lines.append(json.dumps(record, separators=(",", ":")) + "\n")
    (HERE / "recorded.jsonl").write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
