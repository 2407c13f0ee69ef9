"""What a check is given."""

from dataclasses import dataclass

from blendcheck.cases.cases import Cases
from blendcheck.cases.trials import Trial, Trials
from blendcheck.client.tool import Tool
from blendcheck.model.case import Case, ToolSettings
from blendcheck.model.options import Options
from blendcheck.session.observation import Observation
from blendcheck.session.session import Session


@dataclass(frozen=True)
class Subject:
    """One tool and one of its cases. The calls made here are shared by all the checks of that case."""

    tool: Tool
    case: Case
    options: Options
    session: Session
    cases: Cases
    trials: Trials

    @property
    def settings(self) -> ToolSettings:
        return self.session.config.settings(self.tool.name)

    @property
    def walks_the_history(self) -> bool:
        """Whether undo or redo is the tool's job, as the config says or as its call shows."""
        return self.settings.undo == "history" or self.observe().only_walks_the_history

    def observe(self) -> Observation:
        """What the case's call does. It is made once, so Blender need not be in the state that it led to.

        Raises `Untested` if the call is refused.
        """
        return self.cases.log.first(self.tool, self.case)

    def again(self) -> Observation:
        """Make the case's call anew, and leave Blender in the state that it leads to."""
        return self.cases.log.again(self.tool, self.case)

    def repeat(self) -> Observation:
        """What the case's call does when it is made a second time, on top of the first."""
        return self.cases.log.repeat(self.tool, self.case)

    def derived_calls(self) -> list[Trial]:
        """The case's bad calls and variants, with what each did."""
        return self.trials.of(self.tool, self.case)

    def variants(self) -> list[tuple[Case, Observation]]:
        """The variants that succeed and stay in the open file."""
        return self.trials.working_variants(self.tool, self.case)
