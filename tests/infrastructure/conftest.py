import pytest

from tests.infrastructure.authority import Authority
from tests.infrastructure.outside import Seaweed
from tests.support.servers import running


@pytest.fixture(scope="session")
def seaweed(tmp_path_factory, authority):
    with running(Seaweed(tmp_path_factory.mktemp("seaweed"), authority)) as server:
        yield server


@pytest.fixture(scope="session")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("authority"))


@pytest.fixture(scope="session")
def other_authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("other"))
