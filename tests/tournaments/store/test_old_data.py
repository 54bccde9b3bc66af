"""What the migrations make of rows and files as releases 0.1.0 and 0.2.0 left them."""

import json
import shutil
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
import trio
from alembic import command, config
from sqlalchemy import MetaData
from sqlmodel import select

from dos_proto.v1.results_pb2 import TOURNAMENT_STATE_RUNNING
from dos_referee.bundles import packages, sealing
from dos_referee.bundles.store import BundleStore
from dos_referee.limits import Limits
from dos_referee.protocol.json_form import as_dict
from dos_tournaments.audit.files import write_audit_files
from dos_tournaments.folder import open_folder
from dos_tournaments.results import THE_HOST, Audience, Results
from dos_tournaments.scheduling.round_robin import MAX_GAMES
from dos_tournaments.store import members, submissions
from dos_tournaments.store.address import Address
from dos_tournaments.store.competitions import settings_of
from dos_tournaments.store.database import MIGRATIONS, Database
from dos_tournaments.store.models import (
    Cause,
    Competition,
    Final,
    KindName,
    Notice,
    Sitting,
    Submission,
    Team,
    Tournament,
)
from tests.promises.test_stored_data import assert_holds
from tests.support.bots import Builder, folder_of
from tests.support.stored import on_sqlite_only
from tests.support.system import dos_json

DEFAULTS = {
    "competition": {"name": "Cup", "folded_name": "cup", "settings": {}, "created_at": 0},
    "team": {"competition_id": 1, "roster_name": "", "members": "", "house": False}
    | {"disqualified": False},
    "member": {"key": "", "cells": []},
    "submission": {"team_id": 1, "bundle": "b", "uploaded_at": 0, "chosen_at": 0, "version": 1}
    | {"state": "passed", "reason": "", "log": "", "startup_seconds": 0, "game_seconds": 0},
    "tournament": {"competition_id": 1, "rules": {"seats": 2}, "rules_version": 1, "limits": {}}
    | {"final": False, "groups": 1, "fewest_meetings": 0, "most_meetings": 0, "fingerprint": ""}
    | {"settle_places": 0, "settle_deals": 0, "settle_looks": 0, "state": "running", "reason": ""}
    | {"started_at": 0, "expired": False},
    "entry": {"name": "", "bundle": "b", "disqualified": False},
    "stage": {"secret": b"", "deals": 1},
    "sitting": {"stage": 1, "first_deal": 1, "deals": 1, "first_game": 1, "played": False},
}


@pytest.fixture
def migrated(url):
    """Stores these rows of each table under schema 0002. Gives a session of the migrated data."""

    def migrate(**rows):
        Path("data").mkdir(exist_ok=True)
        place = Address(url) if url else Path("data/arena.sqlite")
        with closing(Database(place)) as old, old.engine.begin() as connection:
            settings = config.Config(attributes={"connection": connection})
            settings.set_main_option("script_location", str(MIGRATIONS))
            command.upgrade(settings, "0002")
            schema = MetaData()
            schema.reflect(connection)
            for table, listed in ({"competition": [{}]} | rows).items():
                for row in listed:
                    connection.execute(schema.tables[table].insert(), DEFAULTS[table] | row)
        folder = stack.enter_context(open_folder(Path("data"), playing=True, url=url))
        return stack.enter_context(folder.database.read())

    with ExitStack() as stack:
        yield migrate


def team(name, **fields):
    return {"name": name, "folded_name": name} | fields


def test_a_goal_with_no_budget_of_games_is_bounded_by_its_deals_alone(migrated):
    before = {"deals": 2, "settle_places": 1, "settle_deals": 8, "settle_looks": 3}
    session = migrated(
        tournament=[
            {},
            {"settle_places": 1},
            {
                "settle_places": 2,
                "settle_games": 70,
                "before_reopening": before | {"settle_games": 0},
            },
        ]
    )
    stored = session.exec(select(Tournament).order_by(Tournament.id)).all()
    assert [each.goal and each.goal.max_games for each in stored] == [None, MAX_GAMES, 70]
    earlier = {"places": 1, "max_deals": 8, "looks": 3, "max_games": MAX_GAMES}
    assert (stored[2].round_robin.earlier_deals, stored[2].round_robin.earlier_goal) == (2, earlier)


def test_choices_are_numbered_in_their_order_and_no_final_seems_to_have_missed_one(migrated):
    session = migrated(
        team=[team("owls"), team("hawks")],
        submission=[
            {"version": 1, "chosen_at": 30},  # The team came back to it.
            {"version": 2, "chosen_at": 20},
            {"team_id": 2, "version": 1, "chosen_at": 40},
            {"team_id": 2, "version": 2, "chosen_at": 10, "choice": 1},  # The clock went back.
        ],
        tournament=[{"last_choice": n, "final": True} for n in (0, 1)],
    )
    assert session.exec(select(Submission.choice).order_by(Submission.id)).all() == [2, 1, 3, 4]
    assert session.exec(select(Final.last_choice).order_by("tournament_id")).all() == [3, 4]
    assert [submissions.entry_of(session, key).version for key in (1, 2)] == [1, 2]


def test_dropped_entries_leave_the_schedule_of_a_tournament_in_play(migrated):
    entries = [{}, {}, {"submission_id": 1}, {"disqualified": True}, {"bundle": ""}]
    seatings = [[0, 1], [0, 2], [3, 0], [1, 4], [1, 0]]
    session = migrated(
        team=[team("cheats", disqualified=True)],
        submission=[{}],
        tournament=[{"state": "paused"}, {"state": "cancelled"}],
        entry=[
            entry | {"tournament_id": key, "number": number}
            for key in (1, 2)
            for number, entry in enumerate(entries)
        ],
        sitting=[
            {"tournament_id": key, "number": number, "seats": seats}
            for key in (1, 2)
            for number, seats in enumerate(seatings, 1)
        ],
    )
    skipped = session.exec(select(Sitting.tournament_id, Sitting.number).where(Sitting.played))
    assert sorted(skipped) == [(1, 2), (1, 3), (1, 4)]


def test_no_word_of_a_teams_members_is_lost(migrated):
    cells = [["Name", "Ann"], ["Mail", "ann@example.org"]]
    session = migrated(
        team=[
            team("text", members="Adler, Cy, Di"),
            team("roster", members="Ann ann@example.org"),
            team("both", members="Bo and a tutor"),
            team("nobody"),
        ],
        member=[{"team_id": 2, "name": "Ann", "cells": cells}, {"team_id": 3, "name": "Bo"}],
    )
    people = members.by_team(session, session.exec(select(Team)))
    assert {key: [(one.name, one.cells) for one in each] for key, each in people.items()} == {
        1: [("Adler, Cy, Di", [])],
        2: [("Ann", cells)],
        3: [("Bo", [["members", "Bo and a tutor"]])],
    }


def test_a_team_is_told_only_those_old_names_that_are_names(migrated):
    def member(name, key="", **cells):
        return {"team_id": 2, "name": name, "key": key, "cells": list(map(list, cells.items()))}

    people = [
        member("Ann Adler", "a@x.org", Nom="Adler", Prénom="Ann", Mark="48"),
        member("Bo", ID="7"),
        member("Cy ill", Team="Owls", Spieler="Cy", Note="ill"),
        member("ill", Name="", Note="ill"),
        member("x" * 254, Note="x" * 300),
        member("ddiaz", "ddiaz", Username="ddiaz"),
        member("s40001", Student="s40001"),
    ]
    session = migrated(team=[team("rows", members="Ed 55 ill"), team("listed")], member=people)
    assert [members.names_in(session, key) for key in (1, 2)] == ["", "Ann Adler, Bo"]
    assert members.text_for_host(session, 1) == "Ed 55 ill"
    assert members.text_for_host(session, 2) == ", ".join(each["name"] for each in people)


@on_sqlite_only
@pytest.mark.parametrize(("left", "then", "builds"), [("old", "old", 1), ("", "built", 2)])
def test_an_unsealed_build_stays_unless_it_has_an_empty_file(migrated, left, then, builds):
    bundle_store, builder = BundleStore(Path("data")), Builder()
    files = {"bot.toml": 'build = ["make"]\nrun = ["out/bot"]'}
    bundle = bundle_store.add(folder_of(files), Limits()).hash
    built = trio.run(bundle_store.build, bundle, builder, Limits()).folder
    (built / sealing.SEAL).unlink()
    (built / "out/bot").write_text(left)
    migrated()
    trio.run(bundle_store.build, bundle, builder, Limits())
    assert ((built / "out/bot").read_text(), builder.builds) == (then, builds)


@on_sqlite_only
def test_an_unsealed_environment_stays_as_it_is(migrated):
    bundle_store = BundleStore(Path("data").resolve())
    place = packages.place_of_environment(bundle_store, ["tiny"])
    (place / "tiny").mkdir(parents=True)
    (place / "tiny/__init__.py").touch()
    migrated()
    assert sealing.matches_seal(place)


@pytest.mark.parametrize(
    ("old", "now"),
    [
        ({"deals": 100, "keep_for": "259200s", "late_entries": False}, (0, 0, False, True)),
        (
            {"deals": 30, "keep_for": "60s", "ladder": True, "hold_final": False},
            (30, 60, True, True),
        ),
    ],
)
def test_the_old_defaults_give_way_to_the_safe_ones_and_other_choices_stay(migrated, old, now):
    settings = settings_of(migrated(competition=[{"settings": old}]).get_one(Competition, 1))
    assert (settings.deals, settings.keep_for.seconds, settings.ladder, settings.hold_final) == now


def test_an_upload_within_an_extension_and_a_final_get_the_deadline(migrated):
    session = migrated(
        competition=[{"settings": {"deadline": "1970-01-01T00:01:40Z"}}],
        team=[{"name": "a", "folded_name": "a", "extension": 200}],
        submission=[{"uploaded_at": at, "version": at} for at in (150, 250)],
        tournament=[{"final": True, "started_at": at} for at in (50, 101)],
    )
    assert session.exec(select(Submission.due_at).order_by("id")).all() == [100, None]
    assert session.exec(select(Final.deadline).order_by("tournament_id")).all() == [None, 100]


@on_sqlite_only
def test_a_frozen_ladder_and_its_hidden_copy_become_one_with_the_same_figures(url):
    """Release 0.2.0 made this data, and noted what the host and a team were shown."""
    shutil.unpack_archive(Path(__file__).with_name("frozen-ladder-0.2.0.zip"), "data")
    noted = json.loads(Path("data/noted.json").read_text())
    public, hidden = noted["team"], noted["host"]
    with open_folder(Path("data"), playing=True) as folder:
        for audience, then, games in [
            (Audience(team_id=2), public, public["games"]),
            (THE_HOST, hidden, public["games"] + hidden["games"]),
        ]:
            results = Results(folder.database, 1, audience)
            ladder = results.ladder()
            assert (ladder.id, ladder.frozen, ladder.held) == (1, then is public, then is hidden)
            assert_holds(as_dict(results.standings(1))["standings"], then["standings"])
            keys = "id", "deal", "bots", "versions", "scores"
            assert [[json.loads(line)[k] for k in keys] for line in results.export(1)] == games
            write_audit_files(results, 1, Path("audit"))
            assert dos_json("verify", "audit")["games"] == len(games)
        assert (ladder.state, len(ladder.stages)) == (TOURNAMENT_STATE_RUNNING, 1)
        with folder.database.read() as session:
            assert session.exec(select(Tournament.id)).all() == [1]
            assert session.get_one(Competition, 1).frozen_at


def test_kinds_causes_and_notices_get_their_names(migrated):
    lost = "The server has lost its files, which is not your fault. Submit the same files again."
    session = migrated(
        team=[team("owls")],
        submission=[
            {"reason": lost, "log": "This log has expired."},
            {"version": 2, "state": "failed", "reason": lost},  # A bot can print anything.
        ],
        tournament=[
            {"final": True, "reason": "The host paused it."},
            {"late_for": 1, "reason": "The disk is full."},
            {"challenger": 0},
            {"ladder": True, "last_expired_stage": 7, "reason": "It waits for more entries."},
        ],
    )
    final, late, challenge, ladder = every = session.exec(select(Tournament).order_by("id")).all()
    assert [(each.kind, each.cause, each.detail) for each in every] == [
        (KindName.ROUND_ROBIN, Cause.HOST_PAUSED, ""),
        (KindName.LATE_ENTRY, Cause.OTHER, "The disk is full."),
        (KindName.CHALLENGE, Cause.NONE, ""),
        (KindName.LADDER, Cause.TOO_FEW_ENTRIES, ""),
    ]
    assert (bool(final.final), late.late_entry.final_id, late.final) == (True, 1, None)
    assert (challenge.challenge.challenger, ladder.marks.last_expired_batch) == (0, 7)
    versions = session.exec(select(Submission).order_by("id"))
    assert [(each.notice, each.reason, each.log_expired) for each in versions] == [
        (Notice.FILES_LOST, "", True),
        (Notice.NONE, lost, False),
    ]


def test_a_freeze_is_merged_even_if_the_copy_has_expired_past_it(migrated):
    ladder = {"ladder": True, "rules": {"seats": 2}}
    session = migrated(
        tournament=[
            ladder | {"frozen": True, "state": "finished", "finished_at": 9},
            ladder | {"held": True, "last_expired_stage": 2, "state": "paused"},
        ],
        entry=[{"tournament_id": key, "number": 0, "current": key == 1} for key in (1, 2)],
        stage=[{"tournament_id": key, "number": key, "first_deal": key} for key in (1, 2)],
        sitting=[
            {"tournament_id": key, "number": key, "stage": key, "first_game": key, "seats": [0, 0]}
            for key in (1, 2)
        ],
    )
    (merged,) = session.exec(select(Tournament)).all()
    marks = merged.marks
    assert (merged.id, merged.state, merged.held, merged.finished_at) == (1, "paused", False, None)
    assert (marks.last_expired_batch, marks.last_public_batch, marks.last_public_game) == (2, 1, 1)
    assert (marks.frozen_at, marks.public_current) == (9, [0])
    assert session.exec(select(Sitting.tournament_id)).all() == [1, 1]
