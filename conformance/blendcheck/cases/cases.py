"""Says which cases each tool has: those of the config, or else a generated one."""

from collections.abc import Callable

from blendcheck.cases import batches, discovery, hazards
from blendcheck.cases.generator import Generator
from blendcheck.cases.log import CallLog
from blendcheck.client.tool import Tool
from blendcheck.model.case import GENERATED, Case
from blendcheck.model.errors import Lost, Skip, Untested
from blendcheck.session.observation import Observation
from blendcheck.session.session import Session


class Cases:
    def __init__(self, session: Session, seed: int) -> None:
        self.log = CallLog(session)
        self._session = session
        self._generator = Generator(session, seed, self.why_skipped)
        self._generated: dict[str, Case | Untested | Lost] = {}  # by tool

    def why_skipped(self, tool: Tool) -> str | None:
        settings = self._session.config.settings(tool.name)
        if settings.skip or settings.cases or tool.obstacle:
            return settings.skip
        hazard = hazards.of(tool, is_offline=self._session.host.sandbox.has_own_network)
        return hazard and f"unsafe without a case: it {hazard}"

    def names(self, tool: Tool) -> list[str]:
        """The names of the cases that should succeed."""
        return [case.name for case in self._configured(tool) if not case.fails] or [GENERATED]

    def known(self, tool: Tool) -> list[Case]:
        """The tool's cases so far. This generates none."""
        generated = self._generated.get(tool.name)
        return [generated] if isinstance(generated, Case) and not generated.fails else self._configured(tool)

    def get(self, tool: Tool, name: str) -> Case:
        """Raises `Skip` for a tool that must not be called, and `Untested` or `Lost` if no case can be generated.

        Generating a case can discover inputs, so take the tool from the session again afterwards.
        """
        if reason := self.why_skipped(tool):
            raise Skip(reason)
        if tool.problem:
            raise Untested(tool.problem)
        for case in self._configured(tool):
            if case.name == name:
                if case.variants and any(case.arguments.values()):  # A saved case is checked as it was when generated.
                    self._session.tools[tool.name] = discovery.described(self._session, tool) or tool
                return case
        if tool.name not in self._generated:
            try:
                self._generated[tool.name] = self._generate(tool).model_copy(update={"name": GENERATED})
            except (Untested, Lost) as error:
                self._generated[tool.name] = error
        generated = self._generated[tool.name]
        if isinstance(generated, Exception):
            raise generated
        return generated

    def successes(self, tool: Tool, wanted: Callable[[Case], bool] = bool) -> list[tuple[Case, Observation]]:
        """Another tool's working cases. Its failures are for its own checks to report.

        A case that has not been run yet is run only if it is `wanted`.
        """
        found = []
        for name in self.names(tool):
            try:
                case = self.get(tool, name)
                if self.log.has(tool, case) or wanted(case):
                    found.append((case, self.log.first(self._session.tool(tool.name), case)))
            except (Skip, Untested, Lost):
                continue
        return found

    def stumbles(self, tool: Tool) -> list[tuple[Case, Observation]]:
        """The schema-valid calls on which the search met an unplanned exception, one for each place. It makes none."""
        return self._generator.stumbles[tool.name].calls

    def _configured(self, tool: Tool) -> list[Case]:
        return self._session.config.settings(tool.name).cases

    def _generate(self, tool: Tool) -> Case:
        if not tool.is_batch:
            return self._generator.case_for(tool)
        others = [other for other in self._session.tools.values() if not other.is_batch]
        return batches.compose(self._session, tool, (case for other in others for case in self.successes(other)))
