"""The pytest plugin. It does nothing until a config is named on the command line, or a test uses its fixture."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from blendcheck.model.options import FLAGS

if TYPE_CHECKING:
    from blendcheck.session.session import Session
    from blendcheck.testing import Workbench


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("blendcheck")
    group.addoption("--blendcheck", action="store_true", help="collect the config's checks too")
    group.addoption("--blendcheck-only", action="store_true", help="collect the config's checks and nothing else")
    group.addoption("--blendcheck-config", metavar="FILE", help="the config (default: the one in pytest's rootdir)")
    group.addoption("--blendcheck-json", metavar="FILE", help="write the checks' report")
    for flag, settings in FLAGS.items():
        group.addoption(f"--blendcheck-{flag}", **settings)


def pytest_configure(config: pytest.Config) -> None:
    named = [Path(argument.partition("::")[0]) for argument in config.args]
    named = [path for path in named if path.suffix == ".toml" and path.name.startswith("blendcheck")]
    if named or config.getoption("blendcheck") or config.getoption("blendcheck_only"):
        from blendcheck.run.hooks import RunHooks

        # The command line brings hooks of its own.
        if not any(isinstance(plugin, RunHooks) for plugin in config.pluginmanager.get_plugins()):
            config.pluginmanager.register(RunHooks.from_pytest(config, next(iter(named), None)), "blendcheck-run")


@pytest.fixture(scope="session")
def blendcheck_session(pytestconfig: pytest.Config) -> Iterator["Session"]:
    """The server and its Blender, shared by the session's tests."""
    from blendcheck.run.hooks import find_config
    from blendcheck.run.worker import open_session

    session = open_session(find_config(pytestconfig))
    yield session
    session.close()


@pytest.fixture
def blendcheck(blendcheck_session: "Session") -> "Workbench":
    """Loads scenes and calls the server's tools."""
    from blendcheck.testing import Workbench

    return Workbench(blendcheck_session)
