import pytest

from deskhand.cli.local.ports import free_port
from tests.stack.harness import running_stack


@pytest.fixture(scope="package")
def shared_stack(tmp_path_factory):
    bytebot = {"DESKHAND_BYTEBOT": "1", "DESKHAND_BYTEBOT_DESKTOP_PORT": str(free_port())}
    bytebot["DESKHAND_BYTEBOT_OPEN_TO"] = "127.0.0.77"  # Which a test has to ask from on purpose.
    with running_stack(tmp_path_factory.mktemp("stack"), **bytebot) as stack:
        yield stack


@pytest.fixture
def stack(shared_stack):
    shared_stack.script()
    yield shared_stack
    shared_stack.finish_test()


@pytest.fixture
def ledger(stack):
    """The customer register, empty and as it comes. Sandboxes may reach it."""
    app = stack.ledger
    app.password, app.change, app.on_entry = None, None, lambda entry: None
    app.entries, app.wrong, app.logins = [], [], []
    return app
