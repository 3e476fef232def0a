import gc
import signal

import pytest

from tests.support.servers import fresh_database, nats_server, postgres_server

# A runner started in the background ignores SIGINT, and every command under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

_LONG_FILES = (
    "test_chaos",
    "test_vanishing",
    "test_installed",
    "test_leftovers",
    "test_main_job",
    "test_crashes",
)


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Imports make much that lasts and little garbage."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


def pytest_collection_modifyitems(items):
    """Long files first, so that none runs on alone, and the stack's together, so that it starts once."""
    items.sort(key=lambda item: (item.path.stem not in _LONG_FILES, "stack" not in item.nodeid.split("/")))


@pytest.fixture(scope="session")
def nats_url(tmp_path_factory):
    """A real JetStream server, as a user who may do anything."""
    with nats_server(tmp_path_factory.mktemp("nats")) as url:
        yield url


@pytest.fixture(scope="session")
def database_server(tmp_path_factory):
    with postgres_server(tmp_path_factory.mktemp("postgres")) as server:
        yield server


@pytest.fixture
def database(database_server):
    """An empty, unmigrated database: `.url` is the services' role, `.owner_url` the owner's."""
    with fresh_database(database_server) as fresh:
        yield fresh


def pytest_make_parametrize_id(val, argname):
    """A made file can hold the time, and every worker must give a test the same name."""
    return argname if isinstance(val, bytes) and (len(val) > 60 or b"\0" in val) else None
