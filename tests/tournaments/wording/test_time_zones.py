from datetime import UTC, datetime

import pytest

from dos_referee.errors import UserError
from dos_tournaments.wording.times import local_time, parse_time, zone, zone_name


@pytest.mark.parametrize(
    ("name", "day", "hour", "minute"),
    [
        *[(name, 2, 0, 0) for name in ("AoE", "AOE", "(AoE)", "UTC-12", "utc \u221212:00")],
        ("GMT+2", 1, 10, 0),
        ("UTC+5:30", 1, 6, 30),
        ("UTC+0530", 1, 6, 30),
        ("America/New_York", 1, 16, 0),
        ("Etc/GMT+12", 2, 0, 0),
    ],
)
def test_a_zone_can_be_an_offset(name, day, hour, minute):
    seconds, _ = parse_time(f"2027-06-01 12:00 {name}", "")
    assert seconds == datetime(2027, 6, day, hour, minute, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("name", "region"),
    [("EST", "America/New_York"), ("MST", "America/Denver"), ("GMT", "Europe/London")],
)
def test_a_name_of_winter_time_is_refused_only_in_summer(name, region):
    assert (
        parse_time(f"2027-01-15 23:59 {name}", "")[0] == parse_time("2027-01-15 23:59", region)[0]
    )
    for text, competitions in [(f"2027-06-15 23:59 {name}", ""), ("2027-06-15 23:59", name)]:
        with pytest.raises(UserError, match=f"Write {region}"):
            parse_time(text, competitions)


def test_an_unknown_abbreviation_gets_its_usual_region_suggested():
    with pytest.raises(UserError, match="America/Los_Angeles"):
        zone("PST")


@pytest.mark.parametrize(
    ("typed", "name", "offset"),
    [
        ("", "UTC", "+00:00"),
        ("UTC+0", "UTC", "+00:00"),
        ("Asia/Tokyo", "Asia/Tokyo", "+09:00"),
        ("AoE", "UTC-12", "-12:00"),
        ("gmt+0545", "UTC+5:45", "+05:45"),
        ("+05:30", "UTC+5:30", "+05:30"),
        ("UTC-3:30", "UTC-3:30", "-03:30"),
        ("UTC-0:05", "UTC-0:05", "-00:05"),
        ("UTC-13", "UTC-13", "-13:00"),
        ("Etc/GMT+12", "UTC-12", "-12:00"),
        ("Etc/GMT-2", "UTC+2", "+02:00"),
    ],
)
def test_a_zone_has_one_name_which_means_the_same(typed, name, offset):
    assert zone_name(typed) == zone_name(name) == name
    assert local_time(1801436340, typed)[-6:] == local_time(1801436340, name)[-6:] == offset
