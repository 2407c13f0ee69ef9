"""Copied into an add-on to record which places run, and during which tool's call."""

import json
import sys
from pathlib import Path

ADDON = str(Path(__file__).parent)
LOG = Path(__file__).parents[1] / "marks" / "marks.jsonl"
_seen = set()


def mark(place):
    """The tool is not known here, so this logs the names that the add-on's frames hold, outermost first."""
    names, frame = [], sys._getframe(1)
    while frame:
        if frame.f_code.co_filename.startswith(ADDON):
            values = list(frame.f_locals.values())
            values += [item for value in values if type(value) is dict for item in value.values()]
            names[:0] = [value for value in values if type(value) is str and value.isidentifier()]
        frame = frame.f_back
    line = json.dumps([place, names])
    if line not in _seen:
        _seen.add(line)
        with LOG.open("a", encoding="utf-8") as log:
            print(line, file=log)
