"""It has no add-on, and starts a new Blender for each call."""

import subprocess
import sys

import relay


def call(name, arguments):
    return subprocess.check_output(["blender", "--background", "--python-expr", f"print({name!r})"], text=True)


if __name__ == "__main__":
    for line in sys.stdin:
        print(relay.answer(line, call), flush=True)
