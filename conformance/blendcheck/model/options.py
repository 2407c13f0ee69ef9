"""The settings of one run. The command line and the pytest plugin both take them from this table."""

from dataclasses import dataclass, field
from typing import Any

FLAGS: dict[str, dict[str, Any]] = {
    "tool": {
        "action": "append",
        "metavar": "NAME",
        "help": "check only this tool, or those that match a pattern (repeatable)",
    },
    "check": {"action": "append", "metavar": "ID", "help": "run only this check, such as rollback (repeatable)"},
    "case": {"action": "append", "metavar": "NAME", "help": "run only the cases with this name (repeatable)"},
    "seed": {"type": int, "metavar": "N", "help": "seed for generated arguments and chains (default 0)"},
    "exhaustive": {"action": "store_true", "help": "try every fault point, not three for each line in a loop"},
    "all-modes": {"action": "store_true", "help": "also run each case from edit and pose mode"},
    "window": {"action": "store_true", "help": "run the Blender application with its window and event loop"},
    "fault": {"type": int, "metavar": "N", "help": "try only fault point N"},
    "chain-steps": {
        "type": int,
        "metavar": "N",
        "help": "how many steps `chains` takes (default 10 to 600, by what is selected)",
    },
    "baseline": {"metavar": "FILE", "help": "known failures: only new and stale ones fail the run"},
    "update-baseline": {"action": "store_true", "help": "record this run's failures as known"},
    "changed": {"action": "store_true", "help": "carry over the earlier results that no change since can affect"},
    "last-failed": {"action": "store_true", "help": "run only what failed last time, or everything if nothing did"},
    "update-snapshots": {"action": "store_true", "help": "write what each call changed as its golden"},
}


@dataclass(frozen=True)
class Options:
    tool: list[str] = field(default_factory=list)
    check: list[str] = field(default_factory=list)
    case: list[str] = field(default_factory=list)
    seed: int = 0
    exhaustive: bool = False
    all_modes: bool = False
    window: bool = False
    fault: int | None = None
    chain_steps: int | None = None
    baseline: str | None = None
    update_baseline: bool = False
    changed: bool = False
    last_failed: bool = False
    update_snapshots: bool = False

    @property
    def is_repeatable(self) -> bool:
        """Whether a job gives what it would in a plain run, so that its results may be carried to or from one."""
        return self.fault is None and not self.update_snapshots

    @classmethod
    def parsed(cls, namespace: object, prefix: str = "") -> "Options":
        values = {name: getattr(namespace, prefix + name) for name in cls.__dataclass_fields__}
        return cls(**{name: value for name, value in values.items() if value is not None})

    def flags(self, prefix: str) -> list[str]:
        """These options as command-line arguments."""
        arguments = []
        for flag in FLAGS:
            value = getattr(self, flag.replace("-", "_"))
            for item in value if isinstance(value, list) else [value]:
                if item is not None and item is not False:
                    arguments.append(f"{prefix}{flag}" if item is True else f"{prefix}{flag}={item}")
        return arguments
