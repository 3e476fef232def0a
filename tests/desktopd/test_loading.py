"""Which of a page's requests are waited for. Times are seconds since an input."""

import pytest

from deskhand.desktopd.devtools.loading import Loading


@pytest.fixture
def loading():
    loading = Loading()
    loading.end_input(0)
    return loading


def fetch(loading, at, url, until=None):
    loading.begin_request(at, f"{url} {at}", "Fetch", url, "")
    if until is not None:
        loading.end_request(until, f"{url} {at}")


def test_a_request_counts_until_its_answer_can_have_been_painted(loading):
    fetch(loading, 0.1, "/rows", until=1)

    assert (loading.is_busy(1.05), loading.is_busy(1.2)) == (True, False)


def test_a_long_poll_counts_only_for_a_while(loading):
    fetch(loading, 0.1, "/news")

    assert (loading.is_busy(3), loading.is_busy(3.2)) == (True, False)


def test_a_request_that_nothing_prompted_does_not_count(loading):
    fetch(loading, 5, "/advert")

    assert not loading.is_busy(5.1)


def test_a_poll_stops_counting_even_after_the_next_input(loading):
    for turn in range(2):
        fetch(loading, turn / 10, f"/poll?at={turn}", until=turn / 10 + 0.01)
    loading.begin_input()
    fetch(loading, 9, "/poll?at=90")

    assert not loading.is_busy(9.1)


def test_what_each_input_asks_for_again_is_no_poll(loading):
    for turn in range(5):
        loading.begin_input()
        fetch(loading, turn, f"/rows?page={turn}", until=turn + 0.5)

    assert loading.is_busy(4.55)


def test_a_page_that_never_arrives_is_given_up(loading):
    loading.begin_navigation(0)

    assert (loading.is_busy(9), loading.is_busy(11)) == (True, False)
