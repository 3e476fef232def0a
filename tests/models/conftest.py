import pytest

from tests.support.chat_standin import ChatStandIn
from tests.support.standin import StandIn, say


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """So that no `.env` is read but a test's own."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="package")
def shared_servers():
    with ChatStandIn() as chat, StandIn(lambda _: say("OK")) as claude:
        yield chat, claude
    assert claude.rejections == []


@pytest.fixture
def chat(shared_servers):
    shared_servers[0].received.clear()
    return shared_servers[0]


@pytest.fixture
def claude(shared_servers):
    shared_servers[1].received.clear()
    return shared_servers[1]
