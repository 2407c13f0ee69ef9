"""Makes the bad calls and variants that derive from a case, each once."""

from collections.abc import Iterator
from typing import NamedTuple

from blendcheck.cases import bad_calls, variants
from blendcheck.cases.bad_calls import BadCall
from blendcheck.cases.cases import Cases
from blendcheck.cases.variants import Variant
from blendcheck.client.tool import Tool
from blendcheck.model.case import GENERATED, Case
from blendcheck.model.change import Change
from blendcheck.model.errors import Lost, Skip, Untested
from blendcheck.session import history
from blendcheck.session.observation import Observation
from blendcheck.session.session import Session


class Trial(NamedTuple):
    call: BadCall | Variant
    seen: Observation | None  # None after a crash or a hang
    lost: Lost | None
    redone: list[Change]  # what redo brought back of a call that failed


class Trials:
    """Only one case's trials are kept, since each holds snapshots and a tool's checks run together."""

    def __init__(self, session: Session, cases: Cases, seed: int) -> None:
        self._session, self._cases, self._seed = session, cases, seed
        self._owner: tuple[str, str] | None = None  # tool and case
        self._trials: list[Trial] = []

    def of(self, tool: Tool, case: Case) -> list[Trial]:
        if self._owner != (tool.name, case.name):
            self._trials = [trial for call in self._derive(tool, case) if (trial := self._try(tool, call))]
            self._owner = tool.name, case.name
        return self._trials

    def made_for(self, tool: Tool) -> list[Trial]:
        """The trials at hand, if they are this tool's. This makes no call."""
        return self._trials if self._owner and self._owner[0] == tool.name else []

    def working_variants(self, tool: Tool, case: Case) -> list[tuple[Case, Observation]]:
        return [
            (trial.call.case, trial.seen)
            for trial in (self.of(tool, case) if _has_variants(case) else [])
            if isinstance(trial.call, Variant) and trial.seen and trial.seen.reply.ok and not trial.seen.replaced_file
        ]

    def _derive(self, tool: Tool, case: Case) -> Iterator[BadCall | Variant]:
        if case.fails:
            yield BadCall("given", "no network", case, "", fits_schema=True)
            return
        good = self._cases.log.first(tool, case)
        yield from bad_calls.derive(case, good)
        if _has_variants(case):
            yield from variants.derive(case, good, self._seed)
        if case.name == self._cases.names(tool)[0]:  # The config's bad calls belong to no case, so the first has them.
            for other in self._cases.known(tool):
                if other.fails:
                    yield BadCall("given", f"the case {other.name}", other, "", fits_schema=True)

    def _try(self, tool: Tool, call: BadCall | Variant) -> Trial | None:
        try:
            seen = self._session.run(tool, call.case)
            return Trial(call, seen, None, [] if seen.reply.ok else history.brought_back_by_redo(self._session, seen))
        except Lost as error:
            return Trial(call, None, error, [])
        except (Skip, Untested):
            return None


def _has_variants(case: Case) -> bool:
    return case.variants or case.name == GENERATED
