"""Chooses how many workers a run gets when the user does not say."""

import os
from typing import TYPE_CHECKING

from blendcheck.model.options import Options

if TYPE_CHECKING:
    from blendcheck.model.config import Config

MAX_WORKERS = 8
BYTES_EACH = 2 * 2**30
TOOLS_EACH = 4  # Fewer do not repay starting another Blender.


def default_count(config: "Config", options: Options) -> int:
    """One for each core, if there is the work and the memory for them, and they cannot get in each other's way."""
    import psutil

    if options.changed or options.last_failed or options.case:
        return 1
    is_all_named = options.tool and not any(set(name) & set("*?[") for name in options.tool)
    for_the_work = len(options.tool) // TOOLS_EACH if is_all_named else MAX_WORKERS
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    count = min(MAX_WORKERS, for_the_work, cores, psutil.virtual_memory().available // BYTES_EACH)
    return count if count > 1 and _keep_apart(config) else 1


def _keep_apart(config: "Config") -> bool:
    """Workers must share no folder and no port. Without a network of their own, the config has to hand the port out."""
    from blendcheck.sandbox.sandbox import why_not_isolated

    server, sandbox = config.server, config.sandbox
    if sandbox.folders:
        return False
    if "{port}" in str((server.command, server.url, server.env)):
        return True
    return sandbox.namespaces and not sandbox.network and not why_not_isolated()
