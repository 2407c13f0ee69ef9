"""No sequence of calls, faults, undos and redos breaks a rule. Unlike the other checks, it spans the tools."""

import contextlib
import random
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

import hypothesis
from hypothesis import stateful
from hypothesis import strategies as st

from blendcheck.cases.cases import Cases
from blendcheck.checks.rules.chain import Broken, Chain, shrink
from blendcheck.checks.verdict import Verdict
from blendcheck.client.tool import Tool
from blendcheck.model.case import Case
from blendcheck.model.errors import Skip
from blendcheck.model.options import Options
from blendcheck.model.text import count
from blendcheck.session.observation import Observation, Use
from blendcheck.session.session import Session

STEPS_PER_TOOL = 10
MAX_TOOLS = 30
MAX_LENGTH = 16  # Blender keeps 32 undo steps.
# A chain meets the rules of these checks. If a tool fails one, its failure in a chain says nothing new.
ALONE = ("undo-step", "refs-resolve", "rollback", "failure-modes", "annotations", "context", "batch")
NEW_NAMES = (None, "A", "B", "C")  # few, so that they clash; None keeps the case's own

Example = tuple[Case, Observation]
Outcomes = dict[str, Verdict | Skip]  # by tool


class Pool(NamedTuple):
    """The tools to chain."""

    tools: list[Tool]
    options: Options
    session: Session
    cases: Cases
    fails_alone: Callable[[Tool, tuple[str, ...]], bool]  # whether a tool fails any of these checks


class _Stop(BaseException):
    """Ends Hypothesis's search without counting as a failure."""


def check(pool: Pool) -> Outcomes:
    tools, fails_alone = pool.tools, pool.fails_alone
    outcomes: Outcomes = {}
    examples: dict[str, list[Example]] = {}
    for number, tool in enumerate(random.Random(pool.options.seed).sample(tools, len(tools))):
        if number >= 2 * MAX_TOOLS or len(examples) == MAX_TOOLS:
            outcomes[tool.name] = Skip("this seed did not pick it")
        elif pool.session.config.settings(tool.name).undo != "step":
            outcomes[tool.name] = Skip("it has an undo policy of its own")
        elif not (working := [(case, seen) for case, seen in pool.cases.successes(tool) if not seen.replaced_file]):
            outcomes[tool.name] = Skip(pool.cases.why_skipped(tool) or "it has no call that could be chained")
        elif any(seen.only_walks_the_history for _, seen in working):
            outcomes[tool.name] = Skip("it moves through the undo history on purpose")
        elif fails_alone(tool, ("undo-step",)):
            outcomes[tool.name] = Skip("it already fails alone")
        else:
            examples[tool.name] = working

    while examples:
        search = _Search(pool, _budget(pool.options, len(examples)))
        broken = search.run([example for found in examples.values() for example in found])
        if not broken:
            for name in examples:
                passed = Verdict([], f"{count(search.calls[name], 'call')} in {count(search.steps, 'chained step')}")
                outcomes[name] = passed if search.calls[name] else Skip("no chain reached it")
            break
        if fails_alone(pool.session.tool(broken.tool), ALONE):
            outcomes[broken.tool] = Skip("it already fails alone")
        else:
            broken = shrink(pool.session, broken)
            title = f"after {count(len(broken.steps) - 1, 'earlier step')}, {broken.finding['title']}"
            outcomes[broken.tool] = Verdict([broken.finding | {"title": title, "detail": broken.replay()}])
        del examples[broken.tool]
    return outcomes


def _budget(options: Options, tools: int) -> int:
    """Most steps when chains are asked for by name, and fewest in a quick look at a few tools."""
    floor = 600 if options.check else 0 if options.tool else 200
    return options.chain_steps or max(floor, STEPS_PER_TOOL * tools)


class _Search:
    def __init__(self, pool: Pool, budget: int) -> None:
        self.pool, self.budget = pool, budget
        self.steps = 0
        self.calls: Counter[str] = Counter()
        self.broken: Broken | None = None

    def run(self, examples: list[Example]) -> Broken | None:
        """Generate chains until one breaks or the budget is spent."""
        settings = hypothesis.settings(
            max_examples=10**6,
            stateful_step_count=MAX_LENGTH,
            database=None,
            deadline=None,
            derandomize=False,
            phases=[hypothesis.Phase.generate],
            suppress_health_check=list(hypothesis.HealthCheck),
            verbosity=hypothesis.Verbosity.quiet,
        )
        while self.steps < self.budget and not self.broken:
            machine = hypothesis.seed(f"{self.pool.options.seed} {self.steps}")(_machine(self, examples))
            # A stop, or a server that answers the same call in two ways, looks like flaky generation to Hypothesis.
            with contextlib.suppress(_Stop, hypothesis.errors.FlakyStrategyDefinition):
                stateful.run_state_machine_as_test(machine, settings=settings)
        return self.broken

    def step(self, action: Callable[[], Any]) -> Any:
        if self.steps >= self.budget:
            raise _Stop
        self.steps += 1
        try:
            return action()
        except Broken as broken:
            self.broken = broken
            raise _Stop from None


def _machine(search: _Search, examples: list[Example]) -> type[stateful.RuleBasedStateMachine]:
    fixtures = sorted({case.fixture for case, _ in examples})
    calls: dict[str, Any] = {
        "number": st.sampled_from(range(len(examples))),
        "name": st.sampled_from(NEW_NAMES),
        "fault": st.sampled_from([None] * 24 + list(range(1, 13))),
    }

    class Machine(stateful.RuleBasedStateMachine):
        refs: stateful.Bundle[list[Use]] = stateful.Bundle("refs")

        @stateful.initialize(fixture=st.sampled_from(fixtures))
        def load(self, fixture: str) -> None:
            self.chain = Chain(search.pool.session, fixture)
            # Hypothesis favours the first choices, so those are the tools that have had the fewest calls.
            self.examples = sorted((seen for _, seen in examples), key=lambda seen: search.calls[seen.tool.name])

        @stateful.rule(target=refs, **calls)
        def call(self, number: int, name: str | None, fault: int | None) -> Any:
            return self.call_with_refs([], number, name, fault)

        @stateful.rule(target=refs, fed=refs, **calls)
        def call_with_refs(self, fed: list[Use], number: int, name: str | None, fault: int | None) -> Any:
            example = self.examples[number]
            tool, arguments = example.tool.name, example.rebound(fed, name)
            seen = search.step(lambda: self.chain.call(tool, arguments, fault))
            search.calls[tool] += 1
            return seen.refs if seen.reply.ok and seen.refs else stateful.multiple()

        @stateful.precondition(lambda self: self.chain.steps and self.chain.steps[-1].tool)
        @stateful.rule()
        def undo_and_retry(self) -> None:
            _, tool, arguments, _ = self.chain.steps[-1]
            search.step(self.chain.undo)
            search.step(lambda: self.chain.call(tool, arguments or {}))
            search.calls[tool] += 1

        @stateful.precondition(lambda self: any(step.tool for step in self.chain.steps[-3:]))
        @stateful.rule(direction=st.sampled_from(["undo", "undo", "redo"]))
        def move(self, direction: str) -> None:
            search.step(getattr(self.chain, direction))

    return Machine
