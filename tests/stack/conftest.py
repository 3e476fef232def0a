import pytest

from tests.stack.harness import running_stack


@pytest.fixture(scope="package")
def shared_stack(tmp_path_factory):
    with running_stack(tmp_path_factory.mktemp("stack")) as stack:
        yield stack


@pytest.fixture
def stack(shared_stack):
    shared_stack.script()
    yield shared_stack
    shared_stack.finish_test()
