"""Who can take a named computer from whom."""

from datetime import UTC, datetime, timedelta

import pytest

from deskhand.events.commands import Forbidden
from deskhand.events.fleet import (
    ComputerDeleted,
    ComputerLent,
    ComputerTakenOver,
    Named,
    decide_named,
    evolve_named,
)

SOON = datetime(2030, 1, 1, tzinfo=UTC)


def after(*events):
    computer = Named("id", version=1, name="office")
    for event in events:
        computer = evolve_named(computer, decide_named(computer, event, None, []))
    return computer


def test_a_client_extends_its_hold_under_one_epoch_and_a_person_takes_it_under_a_higher_one():
    taken, later = ComputerTakenOver(SOON, client="token:a"), SOON + timedelta(minutes=1)
    epoch = after(taken).epoch

    extended = after(taken, ComputerTakenOver(later, epoch, "token:a"))
    by_person = after(taken, ComputerTakenOver(later))

    assert (extended.epoch, extended.person_until, extended.client) == (epoch, later, "token:a")
    assert by_person.epoch > epoch
    assert by_person.client is None


@pytest.mark.parametrize(
    "event", [ComputerTakenOver(SOON, client="token:b"), ComputerLent("task"), ComputerDeleted()]
)
@pytest.mark.parametrize(("client", "named"), [("token:a", "The API client token:a"), (None, "A person")])
def test_a_refusal_says_who_has_the_computer(event, client, named):
    with pytest.raises(Forbidden, match=f"{named} has the computer office"):
        after(ComputerTakenOver(SOON, client=client), event)
