"""Whatever was once stored still opens, with all that it said."""

from tests.compat import samples


def test_every_type_of_event_has_a_stored_sample():
    sampled = {(each["kind"], each["type"]) for each in samples.stored()}

    assert samples.TYPES.keys() - sampled == set(), "Run `python -m tests.compat.renew`."


def test_no_sample_has_been_changed():
    assert [each for each in samples.stored() if each["seal"] != samples.seal(each)] == []


def test_every_sample_opens_with_all_of_its_fields():
    for each in samples.stored():
        assert samples.facts(each["data"]) - samples.facts(samples.opened(each)) == set(), each["type"]
