"""Compares the results of two ways to do the same thing."""

from collections.abc import Callable

from blendcheck.model.change import Change, shape
from blendcheck.session.observation import Observation, data_only
from blendcheck.session.session import Session

Repeat = Callable[[], Observation]


def contrast(
    session: Session, control: Observation, other: Observation, *, repeat_control: Repeat, repeat_other: Repeat
) -> list[Change]:
    """How `other` left the data unlike `control`, less the random ids and time stamps that differ on each run.

    To find those, the earlier of the two is made again. A clock that ticked between the two then shows as well.
    """
    different = data_only(session.diff(control.after, other.after))
    if not different:
        return []
    earlier, repeat = (control, repeat_control) if control.after.number < other.after.number else (other, repeat_other)
    varying = set(map(_property, session.diff(earlier.after, repeat().after)))
    return [change for change in different if _property(change) not in varying]


def _property(change: Change) -> tuple[str, str]:
    """What changed, whichever item has it. A custom property is known by its name."""
    is_custom = change["op"] == "changed" and change["path"].endswith('"]')
    return shape(change), change["path"].rpartition("[")[2] if is_custom else ""
