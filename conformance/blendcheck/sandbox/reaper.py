"""Ends a sandbox's processes and removes its folder, even when the harness is killed.

Run as a script, it reads `+pid` and `-pid` lines until the harness's end of the pipe closes.
"""

import contextlib
import os
import shutil
import signal
import sys


def kill_tree(pid: int) -> None:
    """Kill a process that leads its own group, with everything that it started."""
    import psutil

    with contextlib.suppress(psutil.Error):
        leader = psutil.Process(pid)
        for process in [leader, *leader.children(recursive=True)]:
            with contextlib.suppress(psutil.Error):
                process.kill()
    if sys.platform != "win32":  # The group also holds children whose parent has gone.
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)


def main(folder: str) -> None:
    running: set[int] = set()
    for line in sys.stdin:
        (running.add if line[0] == "+" else running.discard)(int(line[1:]))
    for pid in running:
        kill_tree(pid)
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main(sys.argv[1])
