"""When schedules are due. In 2027, Berlin skips 02:00 to 03:00 on 28 March and repeats it on 31 October."""

from datetime import UTC, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest

from graphmdl import InputError
from graphmdl_cypher.schedules.timing import Timing

SPRING, AUTUMN = "2027-03-28", "2027-10-31"
CHANGES = [
    *(("Europe/Berlin", day) for day in (SPRING, AUTUMN)),
    *(("America/New_York", day) for day in ("2027-03-14", "2027-11-07")),
    *(("America/Havana", day) for day in ("2027-03-14", "2027-11-07")),  # At midnight.
    *(("Australia/Lord_Howe", day) for day in ("2027-04-04", "2027-10-03")),  # By half an hour.
]


def times(cron, zone, day, around=0):
    """Those of a day and the days around it, in UTC."""
    timing, midnight = Timing.of(cron, zone), datetime.fromisoformat(day).replace(tzinfo=ZoneInfo(zone))
    moment = (midnight - timedelta(around)).astimezone(UTC) - timedelta(seconds=1)
    found = []
    while (moment := timing.after(moment)) < midnight + timedelta(around + 1):
        found.append(moment)
    return found


@pytest.mark.parametrize(
    ("cron", "day", "expected"),
    [
        ("30 2 * * *", SPRING, "03:00+02"),
        ("30 2 * * *", AUTUMN, "02:30+02"),
        ("0 3 * * *", SPRING, "03:00+02"),
        ("0 3 * * *", AUTUMN, "03:00+01"),
        ("15 30 2 * * *", SPRING, "03:00+02"),
        ("15 30 2 * * *", AUTUMN, "02:30+02"),
        ("30 1-3 * * *", SPRING, "01:30+01 03:00+02 03:30+02"),
        ("*/30 2 * * *", SPRING, "03:00+02"),
        ("*/30 2 * * *", AUTUMN, "02:00+02 02:30+02"),
    ],
)
def test_a_time_that_the_clock_skips_or_repeats_is_due_once(cron, day, expected):
    found = [moment.astimezone(ZoneInfo("Europe/Berlin")) for moment in times(cron, "Europe/Berlin", day)]
    assert [f"{moment:%H:%M%z}"[:-2] for moment in found] == expected.split()


@pytest.mark.parametrize(("zone", "day"), CHANGES)
def test_daylight_saving_leaves_the_count_of_times_a_day(zone, day):
    for hour in range(24):
        for minute in 0, 15, 30:
            found = times(f"{minute} {hour} * * *", zone, day, around=1)
            assert len({moment.astimezone(ZoneInfo(zone)).date() for moment in found}) == len(found) == 3
    assert len(times("0 */2 * * *", zone, day)) == 12


@pytest.mark.parametrize(("zone", "day"), CHANGES[:6])
@pytest.mark.parametrize(
    ("cron", "minutes"), [("0 * * * *", 60), ("7 0-23 * * *", 60), ("*/30 * * * *", 30), ("0,30 * * * *", 30)]
)
def test_hourly_and_half_hourly_times_keep_their_pace(cron, minutes, zone, day):
    found = times(cron, zone, day, around=1)
    assert {later - earlier for earlier, later in pairwise(found)} == {timedelta(minutes=minutes)}
    assert len(found) * minutes // 60 in (71, 73)


@pytest.mark.parametrize("day", [SPRING, AUTUMN])
@pytest.mark.parametrize("cron", ["30 2 * * *", "0 * * * *", "*/30 * * * *", "0 */2 * * *"])
def test_the_next_time_is_the_same_whenever_it_is_asked_for(cron, day):
    timing, found = Timing.of(cron, "Europe/Berlin"), times(cron, "Europe/Berlin", day, around=1)
    for minutes in range(0, 360, 5):
        now = datetime.fromisoformat(f"{day}T03:00:00.5Z") - timedelta(minutes=minutes)
        assert timing.after(now) == min(moment for moment in found if moment > now)


def test_an_interval_keeps_in_step_over_missed_times():
    timing, start = Timing.of(every="1h"), datetime(2027, 3, 28, 0, 10, tzinfo=UTC)
    assert timing.after(start) == timing.after(start, start) == start + timedelta(hours=1)
    assert timing.after(start + timedelta(hours=9.5), start) == start + timedelta(hours=10)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"every": "1s"}, "every 1s"),
        ({"every": "90"}, "every 1m30s"),
        ({"every": " 1h 30m"}, "every 1h30m"),
        ({"every": "1.1h"}, "every 1h6m"),
        ({"every": "1w"}, "every 7d"),
        ({"every": 60.0}, "every 1m"),
        ({"every": timedelta(days=1)}, "every 1d"),
        ({"cron": " 0  3 * * mon "}, "0 3 * * mon (UTC)"),
        ({"cron": "@midnight"}, "0 0 * * * (UTC)"),
        ({"cron": "@annually"}, "0 0 1 1 * (UTC)"),
        ({"cron": "@daily", "timezone": "europe/berlin"}, "0 0 * * * (Europe/Berlin)"),
    ],
)
def test_spellings(given, words):
    assert str(Timing.of(**given)) == words


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({}, "either"),
        ({"cron": "* * * * *", "every": "1h"}, "either"),
        ({"every": "1h", "timezone": "UTC"}, "goes with `cron`"),
        *(({"every": every}, "interval") for every in ("", "0s", "-1h", "1.5s", "1M", "5ms", "1h5", "9999d")),
        *(({"every": every}, "interval") for every in (0, float("nan"), float("inf"))),
        *(({"cron": cron}, "no cron") for cron in ("", "* * *", "61 * * * *", "0 0 30 2 *", "*/0 * * * *")),
        *(({"cron": "@daily", "timezone": zone}, "no time zone") for zone in ("", "Europe", "Mars/Base")),
    ],
)
def test_bad_timings_are_refused(given, message):
    with pytest.raises(InputError, match=message):
        Timing.of(**given)
