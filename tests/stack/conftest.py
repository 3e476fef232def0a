import pytest

from deskhand.cli.local.ports import free_port
from tests.stack.harness import running_stack


@pytest.fixture(scope="package")
def shared_stack(tmp_path_factory):
    bytebot = {"DESKHAND_BYTEBOT": "1", "DESKHAND_BYTEBOT_DESKTOP_PORT": str(free_port())}
    with running_stack(tmp_path_factory.mktemp("stack"), **bytebot) as stack:
        yield stack


@pytest.fixture
def stack(shared_stack):
    shared_stack.script()
    yield shared_stack
    shared_stack.finish_test()
