import pytest

from .support import Artist, Client, environment


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("server").resolve()


@pytest.fixture(scope="session")
def env(folder):
    return environment(folder)


@pytest.fixture(scope="session")
def warm(folder, env):
    with Artist(folder, env) as artist, Client(folder, env, "--connect") as client:
        yield artist, client


@pytest.fixture
def artist(warm):
    """The shared Blender, showing the `stage` scene."""
    warm[0].load("stage")
    return warm[0]


@pytest.fixture
def client(warm, artist):
    return warm[1]
