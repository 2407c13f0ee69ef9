"""The checks that a run can make: the built-in ones, and then those that authors register."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from blendcheck.cases.cases import Cases
from blendcheck.checks import (
    annotations,
    batch,
    chains,
    composite,
    context,
    effect,
    envelope,
    failure_modes,
    integrity,
    main_thread,
    refs_match,
    refs_resolve,
    robustness,
    rollback,
    side_effects,
    snapshot,
    target,
    undo_step,
)
from blendcheck.checks.subject import Subject
from blendcheck.checks.verdict import Verdict
from blendcheck.client.tool import Tool
from blendcheck.model.finding import Finding

CheckFunction = Callable[[Subject], Verdict]


@dataclass(frozen=True)
class Check:
    """A check of one tool in one case."""

    id: str
    run: CheckFunction
    all_modes: bool = False  # --all-modes repeats it from each mode.
    without_case: Callable[[Cases, Tool], list[Finding]] | None = None  # what it finds in a tool that never works


@dataclass(frozen=True)
class SpanningCheck:
    """A check of all the tools together. It is a sample, so another seed may find more or less."""

    id: str
    run: Callable[[chains.Pool], chains.Outcomes]


BUILT_IN: tuple[Check | SpanningCheck, ...] = (
    Check("refs-match", refs_match.check),
    Check("refs-resolve", refs_resolve.check, all_modes=True),
    Check("undo-step", undo_step.check, all_modes=True),
    Check("rollback", rollback.check, all_modes=True),
    Check("failure-modes", failure_modes.check, all_modes=True),
    Check("snapshot", snapshot.check),
    Check("envelope", envelope.check),
    Check("main-thread", main_thread.check),
    Check("context", context.check),
    Check("annotations", annotations.check),
    Check("composite", composite.check, all_modes=True),
    Check("batch", batch.check, all_modes=True),
    Check("effect", effect.check),
    Check("target", target.check),
    Check("side-effects", side_effects.check),
    Check("integrity", integrity.check),
    Check("robustness", robustness.check, without_case=robustness.stumbles),
    SpanningCheck("chains", chains.check),
)
CHECKS = {check.id: check for check in BUILT_IN}


def register_check(id: str, *, all_modes: bool = False) -> Callable[[CheckFunction], CheckFunction]:
    """Add the decorated function as a check of every tool."""
    if not re.fullmatch(r"[a-z][a-z0-9-]*", id):
        raise ValueError(f"{id!r} is no check id: use lower-case letters, digits and hyphens")

    def register(function: CheckFunction) -> CheckFunction:
        taken = CHECKS.get(id)
        # One file can be loaded twice: as pytest's conftest, and as one of the config's plugins.
        if taken and taken.run.__code__ != function.__code__:
            raise ValueError(f"there is already a check with the id {id!r}")
        CHECKS[id] = Check(id, function, all_modes)
        return function

    return register
