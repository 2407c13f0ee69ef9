"""Remembers the start states, so that loading a fixture again needs no second snapshot.

A load gives the same state each time, unless the server has a hand in it. So a remembered state is checked against a
real snapshot after each call that ran new code, and none is used once the server has changed Blender between calls.
"""

import dataclasses
from collections import OrderedDict
from collections.abc import Hashable

from blendcheck.probe.snapshots import capture, compare

MAX_REMEMBERED = 16

_remembered: OrderedDict[Hashable, capture.Snapshot] = OrderedDict()
_steps: tuple[Hashable, ...] | None = None  # what has led from a load to the present state, unless a call or script did
_sites_run: set[int] = set()
_is_in_doubt = True
_is_steady = True


def loaded(path: str) -> None:
    global _steps
    _steps = (path,)


def distrust() -> None:
    """The server has changed the file with no call to serve."""
    global _is_steady
    _is_steady = False


def went_on(*step: Hashable) -> None:
    """The probe has done something to the scene that has the same result each time."""
    global _steps
    _steps = _steps and (*_steps, step)


def left(sites: list[int]) -> None:
    """A call or a script has run, and has passed these places in the server's code."""
    global _steps, _is_in_doubt
    _steps = None
    _is_in_doubt = _is_in_doubt or not (_sites_run and _sites_run.issuperset(sites))
    _sites_run.update(sites)


def snapshot() -> capture.Snapshot:
    """The present state. Since the load, nothing may have changed it but what this module was told of."""
    global _is_in_doubt, _is_steady
    if not (_steps and _is_steady):
        return capture.take()
    known = _remembered.pop(_steps, None)
    users, uids = capture.census()
    if known and not _is_in_doubt and known.users == users:
        present = dataclasses.replace(known, uids=uids)
        capture.share_with(present)
    else:
        present = capture.take()
        if known:
            _is_in_doubt, _is_steady = False, not compare.diff(known, present)
    _remembered[_steps] = present
    if len(_remembered) > MAX_REMEMBERED:
        _remembered.popitem(last=False)
    return present
