import pytest

from deskhand.evals.web import Sites


@pytest.fixture(scope="package")
def sites():
    with Sites() as served:
        yield served
