"""Reads cron lines and time zones, and says when a line next comes due.

cronsim only walks the wall clock here. In a zone it follows Debian, which drops the 02:00 of
`0 */2 * * *` in spring, and it loses its step at a change of half an hour.
"""

import difflib
import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import cache
from importlib import resources
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from cronsim import CronSim, CronSimError

MAX_CHARS = 200

_EXAMPLE = 'For example, "0 9 * * mon-fri" is 09:00 on weekdays, and "@daily" is every midnight.'
_FIELDS = {
    "minute": "0-59",
    "hour": "0-23",
    "day-of-month": "1-31 or L",
    "month": "1-12 or jan-dec",
    "day-of-week": "0-7 or sun-sat",
}
_SHORT_FORMS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_LONG_NAMES = re.compile(
    r"\b((mon|tues|wednes|thurs|fri|satur|sun)day|january|february|march|april|june|july|august"
    r"|september|october|november|december)\b"
)
_ANY_TIME = datetime(2000, 1, 1)  # noqa: DTZ001
_NOW_AND_SOON = (timedelta(0), timedelta(hours=3))


class BadTiming(Exception):
    def __init__(self, field: str, why: str) -> None:
        super().__init__(f"{field}: {why}")


def checked_line(line: str) -> str:
    if len(line) > MAX_CHARS:
        raise _bad_line(f"it is over {MAX_CHARS} characters.")
    line = re.sub(r" ?, ?", ",", " ".join(line.split()))
    if next(_walk(line, _ANY_TIME), None) is None:
        raise _never()
    return line


def checked_zone(name: str) -> str:
    zones, wanted = _zones(), "_".join(name[:MAX_CHARS].split()).casefold()
    if wanted in zones:
        return zones[wanted]
    cities = {folded.rpartition("/")[2]: zone for folded, zone in sorted(zones.items(), reverse=True)}
    # Etc/GMT+2 is two hours behind, so it would be the wrong hint for whoever wrote GMT+2.
    known = {folded: zone for folded, zone in (cities | zones).items() if not re.search(r"\d", zone)}
    near = [] if re.search(r"\d", wanted) else difflib.get_close_matches(wanted, known, n=1, cutoff=0.8)
    hint = f" Did you mean {known[near[0]]}?" if near else ""
    raise BadTiming(
        "timezone", f"no zone has that name.{hint} Give one such as Europe/Berlin, America/New_York or UTC."
    )


def in_words(line: str) -> str:
    return _walk(line, _ANY_TIME).explain()


def next_after(line: str, zone_name: str, after: datetime) -> datetime:
    """In UTC, and later than `after`."""
    zone, after = _zone(zone_name), after.astimezone(UTC)
    # If the clock is about to go back, what is still to come begins earlier on its face.
    face = min((after + ahead).astimezone(zone).replace(tzinfo=None) - ahead for ahead in _NOW_AND_SOON)
    walls = _walk(line, face)
    hourly, best = len(walls.hours) == 24, None
    for wall in walls:
        moments = _moments(wall, zone, hourly)
        best = min((each for each in (best, *moments) if each and each > after), default=None)
        if best and moments and moments[0] >= best:
            return best
    raise _never()


def times_after(line: str, zone_name: str, after: datetime) -> Iterator[datetime]:
    while True:
        yield (after := next_after(line, zone_name, after))


def _moments(wall: datetime, zone: ZoneInfo, hourly: bool) -> list[datetime]:
    """When a time on the clock's face runs: the whole rule for clock changes."""
    first, second = (wall.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1))
    if first <= second:
        return [first, second] if hourly else [first]
    return [] if hourly else [_end_of_gap(wall, zone)]


def _end_of_gap(wall: datetime, zone: ZoneInfo) -> datetime:
    while zone.utcoffset(wall) != zone.utcoffset(wall.replace(fold=1)):
        wall += timedelta(minutes=1)
    return wall.replace(tzinfo=zone).astimezone(UTC)


def _walk(line: str, after: datetime) -> CronSim:
    fields = _fields(line)
    try:
        return CronSim(" ".join(fields), after)
    except CronSimError:
        pass
    # Each field is tried alone, which tells a wrong one from a date that does not exist.
    for index, (name, allowed) in enumerate(_FIELDS.items()):
        try:
            CronSim(" ".join(field if at == index else "*" for at, field in enumerate(fields)), after)
        except CronSimError:
            raise _bad_line(f'the {name} cannot be "{fields[index]}": it takes {allowed}.') from None
    raise _never()


def _fields(line: str) -> list[str]:
    line = line.lower()
    if line.startswith("@") and line not in _SHORT_FORMS:
        raise _bad_line(f"the short forms are {', '.join(_SHORT_FORMS)}.")
    fields = _LONG_NAMES.sub(lambda name: name[0][:3], _SHORT_FORMS.get(line, line)).split()
    if len(fields) != len(_FIELDS):
        raise _bad_line(f"it takes five fields ({', '.join(_FIELDS)}), and has {len(fields)}.")
    fields[4] = re.sub(r"(?<!sun)(?<!0)-sun", "-7", fields[4])  # As in fri-sun.
    return ["*" if field == "?" else field for field in fields]


def _bad_line(why: str) -> BadTiming:
    return BadTiming("cron", f"{why} {_EXAMPLE}")


def _never() -> BadTiming:
    return _bad_line("it would never run, since there is no such date.")


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except ZoneInfoNotFoundError:
        raise BadTiming("timezone", f"this installation does not know {name}. Set another.") from None


@cache
def _zones() -> dict[str, str]:
    """The package's list, since the system's has names that mean something else on each machine."""
    names = (resources.files("tzdata") / "zones").read_text().split()
    return {name.casefold(): name for name in names if name != "Factory"}
