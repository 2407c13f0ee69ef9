"""Times a small edit with and without the transaction of `blendcheck fix`. Usage: bench_transaction.py [SCENE]"""

import os
import statistics
import sys
import time

import bpy
from snapshot_scenes import build

from blendcheck.commands.fixing.transaction import Transactions

wrap = Transactions().wrap


def edit():
    bpy.data.objects["Sphere1"].location.x += 1


def edit_and_push():
    edit()
    bpy.ops.ed.undo_push(message="Edit")


def make_redo_step():
    edit_and_push()
    bpy.ops.ed.undo()
    bpy.context.view_layer.update()


def main():
    build(sys.argv[1] if sys.argv[1:] else "large")
    edit_and_push()
    ways = {
        "an edit and its push": (edit_and_push, None),
        "a push with no edit": (lambda: bpy.ops.ed.undo_push(message="Nothing"), None),
        "the edit in a transaction": (wrap("edit", edit), None),
        "a failed edit in a transaction": (wrap("edit", lambda: edit() or {"error": "No"}), None),
        "the edit in a transaction, with a redo step": (wrap("edit", edit), make_redo_step),
    }
    times = {name: [] for name in ways}
    for round_ in range(21):
        for name, (action, prepare) in ways.items():
            if prepare and round_ > 2:
                continue
            (prepare or edit_and_push)()
            started = time.process_time()
            action()
            times[name].append(time.process_time() - started)
    print(f"Blender {bpy.app.version_string}, median CPU time")
    for name, seconds in times.items():
        print(f"{statistics.median(seconds) * 1000:8.1f} ms  {name}", flush=True)
    os._exit(0)  # Some Blenders crash while shutting down.


if __name__ == "__main__":
    main()
