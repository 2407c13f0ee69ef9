"""The pytest plugin. It does nothing until a config is named on the command line, or a test uses its fixture."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from blendcheck.model.options import FLAGS

if TYPE_CHECKING:
    from blendcheck.model.config import Config
    from blendcheck.session.session import Session
    from blendcheck.testing import Workbench

_USED: "pytest.StashKey[Config]" = pytest.StashKey()  # the config, once the checks or the fixture have used one


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("blendcheck")
    group.addoption("--blendcheck", action="store_true", help="collect the config's checks too")
    group.addoption("--blendcheck-only", action="store_true", help="collect the config's checks and nothing else")
    group.addoption("--blendcheck-config", metavar="FILE", help="the config (default: the one in pytest's rootdir)")
    group.addoption("--blendcheck-json", metavar="FILE", help="write the checks' report")
    group.addoption(
        "--blendcheck-blender-version",
        action="append",
        type=_version,
        metavar="X.Y",
        help="fetch and use this Blender (repeat it to run each test that has the fixture on each)",
    )
    for flag, settings in FLAGS.items():
        group.addoption(f"--blendcheck-{flag}", **settings)


def pytest_configure(config: pytest.Config) -> None:
    named = [Path(argument.partition("::")[0]) for argument in config.args]
    named = [path for path in named if path.suffix == ".toml" and path.name.startswith("blendcheck")]
    if named or config.getoption("blendcheck") or config.getoption("blendcheck_only"):
        from blendcheck.run.hooks import RunHooks

        # The command line brings hooks of its own.
        if not any(isinstance(plugin, RunHooks) for plugin in config.pluginmanager.get_plugins()):
            hooks = RunHooks.from_pytest(config, next(iter(named), None))
            config.pluginmanager.register(hooks, "blendcheck-run")
            versions = _versions(hooks.config, config)
            if versions[1:]:
                raise pytest.UsageError("the checks run on one Blender: choose it with --blendcheck-blender-version")
            _use(hooks.config, next(iter(versions), None), config)


def _version(text: str) -> str:
    from blendcheck.sandbox.blenders import version_argument

    return version_argument(text)


def _versions(config: "Config", pytest_config: pytest.Config) -> list[str]:
    return list(dict.fromkeys(pytest_config.getoption("blendcheck_blender_version") or config.blender.version))


def _use(config: "Config", version: str | None, pytest_config: pytest.Config) -> "Config":
    if version:
        config.on_blender(version)
    config.blender.window |= pytest_config.getoption("blendcheck_window")
    pytest_config.stash[_USED] = config
    return config


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "blendcheck_session" in metafunc.fixturenames:
        from blendcheck.model.errors import CannotRun
        from blendcheck.run.hooks import find_config

        with contextlib.suppress(CannotRun):  # The fixture reports a missing or bad config.
            if (versions := _versions(find_config(metafunc.config), metafunc.config))[1:]:
                metafunc.parametrize("blendcheck_session", versions, indirect=True, scope="session")


def pytest_runtest_teardown(item: pytest.Item) -> None:
    workbench = (getattr(item, "funcargs", None) or {}).get("blendcheck")
    if workbench and hasattr(workbench, "forget"):
        workbench.forget()


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter, config: pytest.Config) -> None:
    if _USED in config.stash:
        from blendcheck.session.host import isolation_notice

        if notice := isolation_notice(config.stash[_USED]):
            terminalreporter.line(notice)


@pytest.fixture(scope="session")
def blendcheck_session(request: pytest.FixtureRequest) -> Iterator["Session"]:
    """The server and its Blender, shared by the session's tests."""
    from blendcheck.run.hooks import find_config
    from blendcheck.session.session import Session

    config = find_config(request.config)
    version = getattr(request, "param", None) or next(iter(_versions(config, request.config)), None)
    session = Session(_use(config, version, request.config))
    yield session
    session.close()


@pytest.fixture(scope="session")
def blendcheck(blendcheck_session: "Session") -> "Workbench":
    """Loads scenes and calls the server's tools. It is reset after each test, and its scope lets `@given` use it."""
    from blendcheck.testing import Workbench

    return Workbench(blendcheck_session)
