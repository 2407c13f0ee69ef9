"""Waits out a server's rate limit."""

import re
import time
from collections.abc import Callable

from blendcheck.client.reply import Reply
from blendcheck.model.trace import Trace

MAX_SECONDS = 65  # Limits are commonly counted by the minute.
_LIMITED = re.compile(
    r"(?i)rate.?limit|too.many.(requests|calls)|throttl|retry.?after|\b(http|status|code)\W{0,4}429\b"
)
_DELAY = re.compile(r"(?i)(?:retry.?after|(?:again|retry) in|wait)[_ ]?(ms)?[a-z_]*\W{0,4}(\d+(?:\.\d+)?) ?(ms|milli)?")


def patiently(send: Callable[[], tuple[Reply, Trace]]) -> tuple[Reply, Trace]:
    """Send a call again for as long as it is turned away for coming too soon, with nothing done in Blender."""
    deadline, pause = time.monotonic() + MAX_SECONDS, 0.05
    while True:
        reply, trace = send()
        if reply.ok or trace["points"] or trace["fired"] or not _LIMITED.search(reply.everything):
            return reply, trace
        stated = _DELAY.search(reply.everything)
        delay = max(pause, float(stated[2]) / (1000 if stated[1] or stated[3] else 1) if stated else 0)
        if time.monotonic() + delay > deadline:
            return reply, trace
        time.sleep(delay)
        pause = min(2 * pause, 4)
