from collections.abc import Iterator

import pytest
from anthropic import Anthropic

from tests.support.standin import StandIn, say


@pytest.fixture
def model() -> Iterator[StandIn]:
    with StandIn(lambda _: say("Done.")) as model:
        yield model


@pytest.fixture(scope="package")
def sdk() -> Iterator[Anthropic]:
    """Made once, because a new client loads the system's certificates."""
    with Anthropic(api_key="test-key", max_retries=0) as sdk:
        yield sdk


@pytest.fixture
def client(sdk: Anthropic, model: StandIn) -> Anthropic:
    return sdk.with_options(base_url=model.url)
