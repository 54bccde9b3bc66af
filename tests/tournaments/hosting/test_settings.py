from datetime import UTC, datetime

import pytest
from google.protobuf.field_mask_pb2 import FieldMask

from dos_proto.v1 import game_pb2
from dos_proto.v1.competition_pb2 import Settings
from dos_referee.errors import UserError
from dos_tournaments.cli.host.competition import change
from dos_tournaments.cli.host.settings import as_message, gather
from dos_tournaments.hosting.settings import changed, completed
from dos_tournaments.wording.times import (
    days_begun,
    duration,
    local_time,
    parse_duration,
    parse_time,
)

BERLIN = "Europe/Berlin"


def utc(*parts):
    return int(datetime(*parts, tzinfo=UTC).timestamp())


DEADLINE = utc(2027, 1, 31, 22, 59)


@pytest.fixture
def read(tmp_path):
    """Through the command's own flags, so that they cannot drift from the file's keys."""

    def read(toml, *flags, time_zone=""):
        file = tmp_path / "competition.toml"
        file.write_text(toml)
        parsed = change.make_context("set", list(flags)).params
        for other in ("file", "server", "competition", "as_json"):
            del parsed[other]
        settings, paths = as_message(gather(file, parsed), time_zone)
        return settings, set(paths)

    return read


def test_a_file_and_flags_say_the_same(read):
    from_file = read("""
        edition = "second"
        seats = 3
        target = 1
        house_rules = ["wild_dos_on_anything"]
        house_bots = "greedy"
        packages = ["scipy"]
        submissions_per_day = 5
        deadline = "2027-01-31 23:59"
        time_zone = "Europe/Berlin"
        time_budget = "30m"
        interval = "6h"
        keep_for = "2d"
        [limits]
        memory_mib = 512
    """)
    flags = """--edition second --seats 3 --target 1 --house-rule wild_dos_on_anything
        --house-bot greedy --package scipy --submissions-per-day 5 --deadline 2027-01-31T23:59
        --time-zone Europe/Berlin --time-budget 30m --interval 6h --limit memory-mib=512
        --keep-for 2d"""
    assert from_file == read("", *flags.split())
    assert from_file[0] == Settings(
        rules=game_pb2.Rules(
            edition=game_pb2.EDITION_SECOND, seats=3, target=1, options=["wild_dos_on_anything"]
        ),
        limits={"memory_mib": 512},
        house_bots=["greedy"],
        packages=["scipy"],
        submissions_per_day=5,
        deadline={"seconds": DEADLINE},
        time_zone=BERLIN,
        time_budget={"seconds": 1800},
        interval={"seconds": 21600},
        keep_for={"seconds": 172800},
    )


def test_flags_override_the_file_and_only_what_was_given_is_set(read):
    toml = "seats = 3\ndeals = 9\n[limits]\nthreads = 2\nfiles = 7"
    settings, paths = read(toml, "--seats", "4", "--time-budget", "1m", "--limit", "threads=3")
    assert (settings.rules.seats, settings.time_budget.seconds) == (4, 60)
    assert (settings.limits.threads, settings.limits.files) == (3, 7)
    assert paths == {"rules.seats", "time_budget", "limits.threads", "limits.files"}


def test_a_cap_on_games_can_be_set_and_cleared(read):
    settling = read("settle = 3", "--settle-games", "900")
    assert settling == (Settings(settle=3, settle_games=900), {"settle", "settle_games"})
    assert read("settle = 3", "--settle", "none") == (Settings(), {"settle"})
    assert read("", "--max-games", "500") == (Settings(max_games=500), {"max_games"})
    assert read("max_games = 500", "--max-games", "none") == (Settings(), {"max_games"})
    with pytest.raises(UserError, match="whole number"):
        read("", "--max-games", "0")


@pytest.mark.parametrize("word", ["none", "None", "off"])
def test_none_clears_a_time_a_length_or_a_list(read, word):
    toml = 'deadline = 2027-01-31T22:59:00Z\ninterval = "1h"\npackages = ["scipy"]'
    settings, paths = read(toml, "--deadline", word, "--interval", word, "--package", word)
    assert paths == {"deadline", "interval", "packages"}
    assert (settings.deadline.seconds, settings.interval.seconds, settings.packages) == (0, 0, [])


@pytest.mark.parametrize("key", ["description", "anchor"])
def test_a_text_or_a_name_is_cleared_only_by_none_in_small_letters(read, key):
    for word in ("Never", "never", "Off", "None"):
        assert read("", f"--{key}", word) == (Settings(**{key: word}), {key})
        assert read(f'{key} = "{word}"') == (Settings(**{key: word}), {key})
    assert read(f'{key} = "Owls"', f"--{key}", "none") == (Settings(), {key})


@pytest.mark.parametrize(
    "value",
    [
        "2027-01-31T23:59:00",
        "2027-01-31 22:59:00Z",
        "2027-01-31T17:59:00-05:00",
        '"2027-01-31 23:59"',
        '"2027-01-31 17:59 America/New_York"',
        '"2027-01-31 23:59+01:00 Europe/Berlin"',
    ],
)
def test_a_deadline_is_read_in_its_own_zone_or_else_the_competitions(read, value):
    settings, paths = read(f"deadline = {value}", time_zone=BERLIN)
    assert (settings.deadline.seconds, paths) == (DEADLINE, {"deadline"})


def test_a_competition_without_a_zone_takes_that_of_its_deadline(read):
    assert read(f'deadline = "2027-01-31 23:59 {BERLIN}"')[0].time_zone == BERLIN


@pytest.mark.parametrize(
    "toml",
    [
        'deadline = "2027-02-01 04:29 UTC+05:30"',
        'deadline = "2027-02-01 04:29"\ntime_zone = "UTC+5:30"',
    ],
)
def test_a_competitions_zone_can_be_any_offset(read, toml):
    settings = completed(read(toml)[0])
    assert (settings.time_zone, settings.deadline.seconds) == ("UTC+5:30", DEADLINE)


@pytest.mark.parametrize(
    ("toml", "complaint"),
    [
        ('dedline = "none"', "Did you mean 'deadline'"),
        ("[limits]\nmemory_mb = 5", "Did you mean 'memory_mib'"),
        ("[limits]\nthreads = 0", "threads must be a whole number"),
        ("limits = 5", r"under a line \[limits\]"),
        ("deals = true", "deals must be a whole number"),
        ('deals = 5\ntime_budget = "5m"', "not both"),
        ('edition = "third"', "no edition 'third'"),
        ("packages = true", "list of names"),
        ('keep_for = "0s"', "To keep everything, give none"),
        ("interval = 30", "not a length of time"),
        ("deadline = 2027-01-31", "not a date and a time"),
        ("deadline = 2027-01-31T23:59:00", "needs a time zone"),
        ('deadline = "01/02/2027 12:00 UTC"', "not a date and a time"),
        ('deadline = "2027-01-31 23.59+01:00"', "not a date and a time"),
        ('deadline = "2027-01-31 23:59 Europe/Berlim"', "no time zone 'Europe/Berlim'"),
        ('deadline = "2027-07-31 23:59+01:00 Europe/Berlin"', "not that of Europe/Berlin"),
    ],
)
def test_an_unclear_setting_is_refused_with_the_cause(read, toml, complaint):
    with pytest.raises(UserError, match=complaint):
        read(toml)


def test_by_default_there_is_a_ladder_the_final_is_held_and_nothing_expires(read):
    usual = completed(read("")[0])
    assert (usual.ladder, usual.hold_final, usual.keep_for.seconds) == (True, True, 0)
    assert usual.WhichOneof("length") is None

    settings, paths = read('keep_for = "3d"\nladder = false\nhold_final = false')
    for chosen in (completed(settings), changed(usual, settings, FieldMask(paths=paths))):
        later = changed(chosen, Settings(deals=5), FieldMask(paths=["deals"]))
        assert (later.ladder, later.hold_final, later.keep_for.seconds) == (False, False, 259200)
    assert not changed(usual, Settings(), FieldMask(paths=["ladder"])).ladder
    settings, paths = read('keep_for = "none"')
    assert changed(later, settings, FieldMask(paths=paths)).keep_for.seconds == 0


def test_summer_time_is_read_and_shown():
    moment = utc(2027, 7, 1, 10)
    assert parse_time("2027-07-01 12:00", BERLIN) == (moment, "")
    assert local_time(moment, BERLIN) == "2027-07-01 12:00:00+02:00"
    assert local_time(moment, "") == "2027-07-01 10:00:00+00:00"


@pytest.mark.parametrize("text", ["2027-03-14 02:30", "2027-11-07 01:30"])
def test_a_time_that_the_clocks_skip_or_repeat_is_refused_with_both_offsets(text):
    with pytest.raises(UserError, match="clocks change") as refusal:
        parse_time(text, "America/New_York")
    assert f"{text}-04:00" in str(refusal.value)
    assert f"{text}-05:00" in str(refusal.value)


@pytest.mark.parametrize(("offset", "hour"), [("+02:00", 0), ("+01:00", 1)])
def test_an_offset_settles_a_repeated_time(offset, hour):
    assert parse_time(f"2027-10-31 02:30{offset} {BERLIN}", "")[0] == utc(2027, 10, 31, hour, 30)


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("90s", 90), ("1h30m", 5400), ("1.1 Hours", 3960), ("2 days 1 min", 172860), ("0.2s", 1)],
)
def test_a_length_of_time_is_read_in_whole_seconds(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize("text", ["", "-5m", "1:30", "1,5h", "1h30", "5ms", "1 month"])
def test_an_unclear_length_of_time_is_refused(text):
    with pytest.raises(UserError, match="not a length of time"):
        parse_duration(text)


def test_a_length_of_time_is_shown_in_a_unit_that_fits_twice():
    assert list(map(duration, [90, 5400, 9000, 259200])) == ["90 s", "90 min", "2.5 h", "3 days"]


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("99.97d", "100 days"),
        ("999.6d", "1,000 days"),
        ("1000d", "1,000 days"),
        ("12345d", "12,345 days"),
    ],
)
def test_a_long_time_is_shown_with_all_its_digits(typed, shown):
    assert duration(parse_duration(typed)) == shown


def test_the_ladder_is_turned_on_and_off_by_a_file_or_a_flag(read):
    settings, paths = read("ladder = true\nladder_precision = 40")
    assert (settings.ladder, settings.ladder_precision) == (True, 40)
    settings, paths = read("ladder = true", "--no-ladder")
    assert (settings.ladder, paths) == (False, {"ladder"})
    assert not read("")[1]
    with pytest.raises(UserError, match="true or false"):
        read('ladder = "no"')


@pytest.mark.parametrize(
    ("due", "uploaded", "days"),
    [
        ("2027-01-31 23:59", "2027-01-31 23:59", 0),
        ("2027-01-31 23:59", "2027-02-01 00:00", 1),
        ("2027-10-30 23:59", "2027-10-31 23:30", 1),  # After 24.5 hours.
        ("2027-03-27 23:59", "2027-03-29 00:30", 2),  # After 23.5 hours.
        ("2027-03-20 23:59", "2027-04-19 23:59", 30),
    ],
)
def test_a_day_of_lateness_lasts_until_the_same_time_on_the_clock(due, uploaded, days):
    start, end = (parse_time(each, "Europe/Berlin")[0] for each in (due, uploaded))
    assert days_begun(start, end, "Europe/Berlin") == days
