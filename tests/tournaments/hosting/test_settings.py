import re
import time
from datetime import UTC, datetime

import pytest
from google.protobuf.field_mask_pb2 import FieldMask

from dos_proto.v1 import game_pb2
from dos_proto.v1.competition_pb2 import Settings
from dos_referee.errors import UserError
from dos_tournaments.cli.host.competition import change, create
from dos_tournaments.cli.host.settings import as_message, gather
from dos_tournaments.hosting.settings import SETTINGS, changed, completed, shown
from dos_tournaments.wording.times import (
    days_begun,
    duration,
    local_time,
    parse_duration,
    parse_time,
)
from tests.support.system import ROOT

BERLIN = "Europe/Berlin"
KEYS_IN_A_FILE = [row.in_file or key for key, row in SETTINGS.items()]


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
        for other in ("file", "server", "competition", "as_json", "yes"):
            del parsed[other]
        settings, paths = as_message(gather(file, parsed), time_zone)
        return settings, set(paths)

    return read


def test_the_table_has_a_row_for_each_field_of_the_message():
    own = {key for key, row in SETTINGS.items() if not row.rule}
    assert own | {"rules"} == set(Settings.DESCRIPTOR.fields_by_name)
    rules = {row.rule for row in SETTINGS.values() if row.rule}
    assert rules == set(game_pb2.Rules.DESCRIPTOR.fields_by_name)


def test_the_manual_has_each_setting_with_its_flags_and_its_default():
    page = (ROOT / "docs/hosting.md").read_text(encoding="utf-8")
    table = page.partition("| Key | Flag | Default | Meaning |\n")[2].partition("\n\n")[0]
    rows = [[cell.strip() for cell in line.split("|")[1:4]] for line in table.splitlines()[1:]]
    documented = {key.strip("`[]"): (flags, default) for key, flags, default in rows}
    assert list(documented) == ["name", *KEYS_IN_A_FILE]
    options = {each.name: [*each.opts, *each.secondary_opts] for each in change.params}
    for key, row in SETTINGS.items():
        flags, default = documented[row.in_file or key]
        assert re.findall(r"--[\w-]+", flags) == options[key]
        if row.default is not None:
            assert default == row.kind.show(row.default, "")


@pytest.mark.parametrize("key", KEYS_IN_A_FILE)
@pytest.mark.parametrize("value", ["1.5", "[[1]]", "{a = 1}", "[{a = 1}]", "12:00:00"])
def test_a_value_of_the_wrong_kind_gets_one_plain_line_that_names_its_key(read, key, value):
    with pytest.raises(UserError, match=f"(?i)[`[]{key}[]`]|^{key} 1 of") as refusal:
        read(f"{key} = {value}")
    assert not re.search("\n|pydantic|Input should|None", str(refusal.value))


@pytest.mark.parametrize(
    ("sent", "complaint"),
    [
        ({"rules": {"seats": 5}}, "2, 3 or 4 seats"),
        ({"limits": {"threads": 2**31}}, "threads must be"),
        ({"deadline": {"seconds": 2**40}}, "deadline is out of range"),
        ({"keep_for": {"seconds": -1}}, "keep_for is out of range"),
        ({"time_zone": "Mars"}, "no time zone"),
        ({"description": "x" * 4001}, "at most 4,000 characters"),
    ],
)
def test_the_server_checks_what_a_program_sends(sent, complaint):
    with pytest.raises(UserError, match=complaint):
        completed(Settings(**sent))


def test_a_setting_is_shown_in_words_or_else_by_its_default(read):
    settings, _ = read(f'deadline = "2027-01-31 23:59 {BERLIN}"\nladder_freeze = "3h"')
    assert shown(settings, "deadline") == "2027-01-31 23:59:00+01:00"
    assert shown(settings, "ladder_freeze") == "from 3 h before the deadline"
    assert shown(settings, "challenges_per_day") == "10"
    assert shown(Settings(challenges_per_day=0), "challenges_per_day") == "0"
    assert shown(Settings(ladder=False), "ladder") == "off"
    assert shown(completed(settings), "keep_for") == "ever"
    assert shown(settings, "anchor") == ""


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
        ("[limits]\nthreads = 0", r"`threads` in \[limits\] .* must be a whole number"),
        ("limits = 5", r"under a line \[limits\]"),
        ("deals = true", "`deals` in the settings must be a whole number from 1 up, not true"),
        ('deals = 5\ntime_budget = "5m"', "not both"),
        ('edition = "third"', "no edition 'third'"),
        ("packages = true", "list of names"),
        ('keep_for = "0s"', "To keep everything, give none"),
        ("interval = 30", "`interval` in the settings: '30' is not a length of time"),
        ("[limits]\nthreads = 2\nsettle = 3", "Put `settle` above the first line in"),
        ("[[limits]]\nthreads = 2", r"under a line \[limits\]"),
        ("challenges_per_day = -1", "or 0 for none, not -1"),
        ("anchor = 7", "`anchor` in the settings must be text in quotes"),
        ("deadline = 2027-01-31", "not a date and a time"),
        ("deadline = 2027-01-31T23:59:00", "needs a time zone"),
        ('deadline = "01/02/2027 12:00 UTC"', "not a date and a time"),
        ('deadline = "31 Jan 2027 23:59"', "not a date and a time"),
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


def test_now_is_a_time_that_has_come_and_needs_no_zone():
    before = int(time.time())
    seconds, named = parse_time("now", "")
    assert before <= seconds <= time.time()
    assert not named


def test_only_the_command_that_applies_the_defaults_shows_them():
    def with_defaults(command):
        return {each.name for each in command.params if "[default" in (each.help or "")}

    assert {"edition", "deals", "ladder"} < with_defaults(create)
    assert with_defaults(change) == {"server"}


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


def test_milestones_come_from_tables_or_flags_and_the_first_deadline_gives_their_zone(read):
    table = '[[milestone]]\nname = "a=b"\ndeadline = {}\n'
    typed = "2027-01-31 23:59"
    for toml, flags in [
        (f'deadline = "2027-03-01 12:00 {BERLIN}"\n' + table.format(f'"{typed}"'), []),
        (f'time_zone = "{BERLIN}"\n' + table.format("2027-01-31T23:59:00"), []),
        ("", ["--milestone", f"a=b={typed} {BERLIN}"]),
    ]:
        settings, paths = read(toml, *flags)
        assert [(n.name, n.deadline.seconds) for n in settings.milestones] == [("a=b", DEADLINE)]
        assert (settings.time_zone, "milestones" in paths) == (BERLIN, True)
    assert read("", "--milestone", "none") == (Settings(), {"milestones"})


@pytest.mark.parametrize(
    ("toml", "flags", "complaint"),
    [
        ('[[milestone]]\nname = "M"', [], "M needs a deadline"),
        (
            '[[milestone]]\nname = "M"\ndeadline = "soon"',
            [],
            "`deadline` in milestone 1 .* not a date",
        ),
        ('[[milestone]]\nname = "M"\nseats = 3', [], "Put `seats` above"),
        ('[milestone]\nname = "M"', [], r"under a line \[\[milestone"),
        ("", ["--milestone", "Week 3"], "NAME=TIME"),
    ],
)
def test_a_milestone_that_is_typed_wrongly_gets_its_cure(read, toml, flags, complaint):
    with pytest.raises(UserError, match=complaint):
        completed(read(toml, *flags)[0])
