"""Cron lines and zones as people write them, and the rule for clock changes."""

import random
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import islice, takewhile
from zoneinfo import ZoneInfo

import pytest

from deskhand.worker import cron

BERLIN, NEW_YORK, LORD_HOWE = "Europe/Berlin", "America/New_York", "Australia/Lord_Howe"


@pytest.mark.parametrize(
    ("line", "zone", "after", "expected"),
    [
        ("30 2 * * *", BERLIN, "2027-03-27T12:00+01", "28 03:00+0200, 29 02:30+0200"),
        ("15,45 2,3 * * *", BERLIN, "2027-03-28T00:00+01", "28 03:00+0200, 28 03:15+0200"),
        ("0 2,3 * * *", BERLIN, "2027-03-28T00:00+01", "28 03:00+0200, 29 02:00+0200"),
        ("0 */2 * * *", BERLIN, "2027-03-28T00:00+01", "28 03:00+0200, 28 04:00+0200"),
        ("30 * * * *", BERLIN, "2027-03-28T01:00+01", "28 01:30+0100, 28 03:30+0200"),
        ("30 2 * * *", BERLIN, "2027-10-30T12:00+02", "31 02:30+0200, 01 02:30+0100"),
        ("30 1 * * *", NEW_YORK, "2027-11-07T01:10-05", "08 01:30-0500"),
        ("@hourly", NEW_YORK, "2027-11-07T00:30-04", "07 01:00-0400, 07 01:00-0500, 07 02:00-0500"),
        ("15 2 * * *", LORD_HOWE, "2027-10-02T12:00+10:30", "03 02:30+1100, 04 02:15+1100"),
        ("*/30 3 * * *", LORD_HOWE, "2027-10-03T00:00+10:30", "03 03:00+1100, 03 03:30+1100"),
        ("45 1 * * *", LORD_HOWE, "2027-04-03T12:00+11", "04 01:45+1100, 05 01:45+1030"),
        ("45 * * * *", LORD_HOWE, "2027-04-04T01:00+11", "04 01:45+1100, 04 01:45+1030, 04 02:45+1030"),
        ("@daily", "America/Havana", "2027-03-13T12:00-05", "14 01:00-0400, 15 00:00-0400"),
        ("0 9 * * *", "Pacific/Apia", "2011-12-29T12:00-10", "31 00:00+1400, 31 09:00+1400"),
        ("0 9 * * *", "Asia/Kathmandu", "2027-01-01T09:00+05:45", "02 09:00+0545"),
    ],
)
def test_times_across_a_clock_change(line, zone, after, expected):
    times = islice(cron.times_after(line, zone, datetime.fromisoformat(after)), expected.count(",") + 1)

    assert ", ".join(f"{at.astimezone(ZoneInfo(zone)):%d %H:%M%z}" for at in times) == expected


@pytest.mark.parametrize("zone", [BERLIN, NEW_YORK, LORD_HOWE, "America/Santiago", "Antarctica/Troll"])
def test_a_daily_line_runs_each_day_of_a_year_and_a_half_hourly_one_never_slips(zone):
    start = datetime(2027, 1, 1, tzinfo=ZoneInfo(zone))
    for line in ("30 0 * * *", "45 1 * * *", "15 2 * * *"):
        days = [at.astimezone(start.tzinfo).date() for at in islice(cron.times_after(line, zone, start), 365)]
        assert days == [start.date() + timedelta(days=n) for n in range(365)]

    year = [start.astimezone(UTC) + timedelta(days=n) for n in range(365)]
    offset = lambda at: at.astimezone(start.tzinfo).utcoffset()  # noqa: E731
    changes = [day for day in year if offset(day) != offset(day + timedelta(days=1))]
    assert len(changes) == 2
    for day in changes:
        end = day + timedelta(days=2)
        times = list(takewhile(end.__ge__, cron.times_after("*/30 * * * *", zone, day)))
        assert times == [day + timedelta(minutes=30 * n) for n in range(1, 97)]


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("  0  9\t* *  Mon-FRI\n", "0 9 * * 1-5"),
        ("0 9, 17 1 January,jul ?", "0 9,17 1 1,7 *"),
        ("0\u00a09 * * Friday-Sunday", "0 9 * * 0,5,6"),
        ("@Weekly", "0 0 * * 7"),
    ],
)
def test_a_line_is_read_as_people_write_it(written, plain):
    start = datetime(2027, 1, 1, tzinfo=UTC)
    read, meant = (cron.times_after(line, "UTC", start) for line in (cron.checked_line(written), plain))

    assert list(islice(read, 20)) == list(islice(meant, 20))


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("", "five fields"),
        ("0 0 9 * * *", "has 6"),
        ("0 24 * * *", 'the hour cannot be "24"'),
        ("*/0 * * * *", "the minute"),
        ("0 9 * * someday", "day-of-week"),
        ("@reboot", "@hourly"),
        ("0 0 30 feb *", "never"),
        ("0 0 */20 * mon#2", "never"),
        ("1," * 200 + "1 * * * *", "over 200"),
    ],
)
def test_a_bad_line_is_refused_with_an_example(line, why):
    with pytest.raises(cron.BadTiming, match=r'^cron: .*"0 9 \* \* mon-fri"') as refusal:
        cron.checked_line(line)

    assert why in str(refusal.value)


def test_any_line_is_either_refused_or_can_be_run_and_told():
    chance, accepted = random.Random(1), 0
    parts = ["*"] * 25 + [
        "1",
        "5",
        "7",
        "0",
        "L",
        "LW",
        "5L",
        "1#2",
        "*/2",
        "2/3",
        "1-5",
        "5-5/2",
        "L/2",
        "1,L",
        "1,5L",
        "*,1",
        "sun",
        "feb",
        "-",
        "²",
        "1#2,3",
        "?",
        "31",
    ]
    for _ in range(1500):
        with suppress(cron.BadTiming):
            line = cron.checked_line(" ".join(chance.choices(parts, k=5)))
            assert cron.in_words(line)
            accepted += 1

    assert accepted > 200


def test_a_zone_is_read_in_any_case():
    assert [cron.checked_zone(name) for name in (" america/new york", "utc")] == [NEW_YORK, "UTC"]


@pytest.mark.parametrize(
    ("name", "hint"),
    [("Europe/Berln", BERLIN), ("new york", NEW_YORK), ("GMT+2", None), ("localtime", None), ("", None)],
)
def test_a_bad_zone_is_refused_with_what_was_likely_meant(name, hint):
    with pytest.raises(cron.BadTiming, match="such as Europe/Berlin") as refusal:
        cron.checked_zone(name)

    assert f"Did you mean {hint}?" in str(refusal.value) if hint else "Did you" not in str(refusal.value)
