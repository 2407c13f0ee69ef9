"""Gives each local worker cores of its own. Blender's idle threads spin, which would slow the other workers."""

import os

_SHARE = "BLENDCHECK_CORE_SHARE"


def worker_specs(workers: int) -> list[str]:
    return [f"popen//env:{_SHARE}={number} {workers}" for number in range(workers)]


def keep_to_share() -> None:
    """In such a worker, confine this process and its children, where the system allows it and has the cores."""
    if _SHARE in os.environ and hasattr(os, "sched_setaffinity"):
        number, workers = map(int, os.environ[_SHARE].split())
        available = sorted(os.sched_getaffinity(0))
        if workers <= len(available):
            os.sched_setaffinity(0, available[number::workers])
