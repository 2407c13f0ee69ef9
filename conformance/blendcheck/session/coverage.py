"""Which of the server's functions have run for which tool."""

from collections import Counter, defaultdict

from blendcheck.model.trace import Trace


class Coverage:
    """A function is given as `path:line`."""

    def __init__(self) -> None:
        self.called: set[str] = set()  # the tools, since someone last cleared it
        self._known: dict[str, set[str]] = defaultdict(set)  # by tool
        self._news: dict[str, set[str]] = defaultdict(set)
        self._set_up: set[str] = set()  # in set-up calls, on which the next call depends too
        self._at_start: set[str] = set()
        self._calls: dict[int, Counter[str]] = defaultdict(Counter)  # by launch, in how many calls each ran

    def note(self, tool: str | None, trace: Trace, launch: int) -> None:
        """`tool` is None for a set-up call."""
        self._at_start.update(trace["atStart"])
        self._calls[launch].update(trace["entered"])
        self._set_up.update(trace["entered"])
        if tool:
            self.called.add(tool)
            self._news[tool] |= self._set_up - self._known[tool]
            self._known[tool] |= self._set_up
            self._set_up = set()

    def take_news(self) -> dict[str, list[str]]:
        news, self._news = self._news, defaultdict(set)
        return {tool: sorted(functions) for tool, functions in news.items() if functions}

    def shared(self) -> list[str]:
        """What ran before the first call, or in only one call of a launch. It may have set things up for the rest."""
        ran = {function for calls in self._calls.values() for function in calls}
        repeated = {function for calls in self._calls.values() for function, number in calls.items() if number > 1}
        return sorted(self._at_start | (ran - repeated))
