import pytest

from tests.infrastructure.outside import Seaweed
from tests.support.servers import running


@pytest.fixture(scope="session")
def seaweed(tmp_path_factory):
    with running(Seaweed(tmp_path_factory.mktemp("seaweed"))) as server:
        yield server
