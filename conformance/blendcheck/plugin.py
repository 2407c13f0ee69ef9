"""The pytest plugin. It does nothing until a config is named on the command line, or a test uses its fixture."""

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
    group.addoption("--blendcheck-blender-version", type=_version, metavar="X.Y", help="fetch and use this Blender")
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
            _use(hooks.config, config)


def _version(text: str) -> str:
    from blendcheck.sandbox.blenders import version_argument

    return version_argument(text)


def _use(config: "Config", pytest_config: pytest.Config) -> "Config":
    if version := pytest_config.getoption("blendcheck_blender_version"):
        config.on_blender(version)
    elif config.blender.version[1:]:
        raise pytest.UsageError("the config names several Blenders: choose one with --blendcheck-blender-version")
    pytest_config.stash[_USED] = config
    return config


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter, config: pytest.Config) -> None:
    if _USED in config.stash:
        from blendcheck.session.host import isolation_notice

        if notice := isolation_notice(config.stash[_USED]):
            terminalreporter.line(notice)


@pytest.fixture(scope="session")
def blendcheck_session(pytestconfig: pytest.Config) -> Iterator["Session"]:
    """The server and its Blender, shared by the session's tests."""
    from blendcheck.run.hooks import find_config
    from blendcheck.session.session import Session

    config = _use(find_config(pytestconfig), pytestconfig)
    session = Session(config)
    yield session
    session.close()


@pytest.fixture
def blendcheck(blendcheck_session: "Session") -> "Workbench":
    """Loads scenes and calls the server's tools."""
    from blendcheck.testing import Workbench

    return Workbench(blendcheck_session)
