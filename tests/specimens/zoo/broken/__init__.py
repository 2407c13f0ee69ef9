"""Each tool breaks one rule. `tests/harness/test_specimens.py` says what each check must report."""

from . import (  # noqa: F401
    annotations,
    composite,
    context,
    envelope,
    failure_modes,
    main_thread,
    refs_match,
    refs_resolve,
    rollback,
    snapshot,
    undo_step,
)
