"""Ends a sandbox's processes and removes its folder, even when the harness is killed.

Run as a script, it reads `+pid` and `-pid` lines until the harness's end of the pipe closes. A line `=` says that
no process can be left. On Windows the system ends the processes, so only the folder is left to this script.
"""

import contextlib
import os
import shutil
import signal
import stat
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import psutil

# Each child has the sandbox's folder in this variable, and so have the processes that leave its group and its tree.
MARK = "BLENDCHECK_SANDBOX"
PREFIX = "blendcheck-"  # of a sandbox's folder
IN_USE = "in-use"  # On Windows the harness holds this file of the folder open.
PATIENCE_SECONDS = 10


def family(pid: int) -> "list[psutil.Process]":
    """A process, and then its descendants."""
    import psutil

    try:
        leader = psutil.Process(pid)
        return [leader, *leader.children(recursive=True)]
    except psutil.Error:
        return []


def kill(processes: "Iterable[psutil.Process]") -> None:
    import psutil

    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.kill()


def kill_tree(pid: int) -> None:
    """Kill a process that leads its own group, with everything that it started."""
    kill(family(pid))
    if sys.platform != "win32":  # The group also holds children whose parent has gone.
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)


def marked(folder: str) -> "list[psutil.Process]":
    import psutil

    return [each for each in psutil.process_iter(["environ"]) if (each.info["environ"] or {}).get(MARK) == folder]


def remove(folder: str) -> bool:
    """Remove a folder, with what is read-only in it. False if something is left, such as a file that is in use."""
    shutil.rmtree(folder, ignore_errors=True)
    for parent, folders, files in os.walk(folder):
        # On Windows a read-only file cannot be removed. Elsewhere only its folder counts.
        for path in (Path(parent, name) for name in (folders + files if sys.platform == "win32" else folders)):
            with contextlib.suppress(OSError):
                if path.resolve() == path:  # A link may lead to the user's files.
                    path.chmod(stat.S_IRWXU)
    shutil.rmtree(folder, ignore_errors=True)
    return not Path(folder).exists()


def remove_abandoned(parent: Path) -> None:
    """Remove the folders of runs that died together with their reapers, as `taskkill /T` makes them."""
    for sign in list(parent.glob(f"{PREFIX}*/{IN_USE}")):
        with contextlib.suppress(OSError):
            sign.unlink()  # Windows refuses while the file is open.
            remove(str(sign.parent))


def end_processes(folder: str) -> None:
    running: set[int] = set()
    may_have_strays = True
    for line in sys.stdin:
        if line[0] == "=":
            may_have_strays = False
        else:
            (running.add if line[0] == "+" else running.discard)(int(line[1:]))
    for pid in running:
        kill_tree(pid)
    deadline = time.monotonic() + PATIENCE_SECONDS
    while may_have_strays and (strays := marked(folder)) and time.monotonic() < deadline:
        kill([process for stray in strays for process in family(stray.pid)])


def main(folder: str) -> None:
    if sys.platform == "win32":
        remove_abandoned(Path(folder).parent)
        sys.stdin.read()
    else:
        end_processes(folder)
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not remove(folder) and time.monotonic() < deadline:
        time.sleep(0.05)


if __name__ == "__main__":
    main(sys.argv[1])
