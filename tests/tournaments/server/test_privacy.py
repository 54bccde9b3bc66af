import csv
from pathlib import Path

from sqlmodel import SQLModel, select

from dos_proto.v1.competition_pb2 import SUBMISSION_STATE_BUILDING, Settings, Team
from dos_referee.bundles.sealing import seal
from dos_referee.errors import HostFault
from dos_tournaments.audit import GAMES, MANIFEST
from dos_tournaments.audit.verify import Audit
from dos_tournaments.server import cleanup
from dos_tournaments.store import scrubbing
from dos_tournaments.store.models import Erasure
from tests.support.bots import PATIENT, folder_of, held, holdable_bot, like, python_bot
from tests.support.server import arena_in, enter, finish, refused, tried
from tests.support.system import dos, dos_json, ignore, until
from tests.support.traces import traces

PRINTS = 'print("zz" + "printed")'  # So that the log has a word which the code has not.


def check_audit(host, tournament):
    host.download_audit(folder := Path(f"audit-{tournament}"), tournament)
    assert not list(Audit(folder / MANIFEST).problems(folder / GAMES, [], ignore))


def left_of(arena, *words):
    """In the folder, and in the tables, which on PostgreSQL are not in it."""
    with arena.folder.database.read() as session:
        tables = SQLModel.metadata.sorted_tables
        rows = repr([session.execute(table.select()).all() for table in tables]).lower()
    in_tables = {word: "tables" for word in words if word.lower() in rows}
    return in_tables | traces(arena.folder.path, *words)


def figures(host, tournament):
    fields = ("rank", "elo", "low", "high", "games", "wins")
    lines = host.standings(tournament).standings
    return {line.bot: [getattr(line, field) for field in fields] for line in lines}


def test_erasing_leaves_no_trace_and_other_standings_as_they_were(sandbox, tmp_path, url):
    with arena_in(tmp_path / "data", sandbox, url=url, live_site=True) as arena:
        person = {"name": "zzperson", "cells": [{"heading": "ID", "value": "zzcell"}]}
        roster = Team(roster_name="zzroster", roster=[person, {"name": "zzmember"}])
        host, gone, cheat, owls = arena.competition(roster, "zzcheat", "zzowls", anchor="zzname")
        gone.rename_team("zzname")
        shared = python_bot("# zzshared")
        enter(cheat, shared)
        enter(owls, shared)
        enter(host, "house:eager", "Eager")
        tried(gone, python_bot(at_import="import zzreason"))
        bundle = enter(gone, python_bot("# zzcode", at_import=PRINTS)).bundle
        number = finish(host, host.start_tournament()).id
        host.update_team(Team(name="zzcheat", disqualified=True), ["disqualified"])
        check_audit(host, number)
        before = figures(host, number)
        words = ["zzroster", "zzmember", "zzname", "zzreason", "zzcode", "zzprinted", bundle]
        words += ["zzperson", "zzcell"]
        assert left_of(arena, *words).keys() == set(words)

        host.erase_team("zzname")
        assert not left_of(arena, *words)
        before["(erased 1)"] = before.pop("zzname")
        assert figures(host, number) == before
        host.erase_team("zzcheat")
        assert not left_of(arena, "zzcheat")
        assert figures(host, number) == before
        check_audit(host, number)
        with refused("UNAUTHENTICATED"):
            gone.status()
        with refused("FAILED_PRECONDITION", "was erased"):
            host.add_stage()
        assert len(traces(arena.folder.path / "bundles", "zzshared")["zzshared"]) == 1

        other, larks = arena.competition("Larks")
        with refused("INVALID_ARGUMENT", "Name the competition"):
            host.erase_competition("")
        host.erase_competition(host.competition)
        assert not left_of(arena, host.competition, "zzowls", "zzshared")
        assert not list(arena.folder.path.glob("site/tournament-*"))
        assert [each.name for each in host.competitions()] == [other.competition]
        assert larks.status().team.name == "Larks"


def test_erasing_in_mid_play_stops_only_what_was_erased(sandbox, tmp_path, caplog):
    with arena_in(tmp_path / "data", sandbox, live_site=True) as arena:
        limits = PATIENT | {"build_s": 60}
        host, gone, owls, hawks = arena.competition("zzname", "Owls", "Hawks", limits=limits)
        enter(owls, like("random"))
        enter(hawks, like("eager"))
        bundle = enter(gone, bot := holdable_bot("wait_while_held()  # zzcode")).bundle
        slow = gone.submit(folder_of({"bot.toml": 'build = ["sleep", "50"]\nrun = ["zzslow"]'}))
        next(s for s in gone.follow_submission(slow.id) if s.state == SUBMISSION_STATE_BUILDING)
        with held(bot, arena.folder.bundle_store):  # So its sittings are sure to be in play.
            started = host.start_tournament()
            until(lambda: host.standings().tournament.games_played)
            host.erase_team("zzname")
        assert not left_of(arena, "zzname", "zzcode", "zzslow", bundle)
        assert list(finish(host, started).bots) == ["Hawks", "Owls"]
        check_audit(host, started.id)

        following = host.follow_tournament(host.start_tournament(deals=50_000).id)
        next(following)
        host.erase_competition(host.competition)
        with refused("NOT_FOUND"):
            list(following)
        assert not left_of(arena, "Hawks")
    assert not [record for record in caplog.records if record.exc_info]


def test_a_restart_finishes_an_erasure_that_was_cut_short(sandbox, tmp_path, monkeypatch):
    def disk_full(database):
        raise HostFault("The disk is full.")

    def pending():
        with arena.folder.database.read() as session:
            return session.exec(select(Erasure)).all()

    with monkeypatch.context() as patch, arena_in(tmp_path / "data", sandbox) as arena:
        patch.setattr(scrubbing, "rewrite", disk_full)
        host, _ = arena.competition("zzname")
        with refused("FAILED_PRECONDITION", "not yet wiped.*disk is full"):
            host.erase_team("zzname")
        assert left_of(arena, "zzname")
        assert pending()
    with arena_in(tmp_path / "data", sandbox) as arena:
        until(lambda: not pending())
        assert not left_of(arena, "zzname")


def test_the_commands_erase_only_once_it_is_confirmed(arena, monkeypatch):
    host, _ = arena.competition("Owls")
    monkeypatch.setenv("DOS_SERVER", host.invitation)
    team = ["team", "erase", "owls", "--competition", host.competition]
    whole = ["competition", "erase", host.competition]
    for command in (team, whole):
        assert "add --yes" in dos(*command, status=1, input="").stderr
    assert dos_json(*team, "--yes") == {"erased": "Owls"}
    assert not list(host.teams())
    dos(*whole, "--yes")
    with refused("NOT_FOUND"):
        host.get_competition()


def test_a_roster_of_people_is_never_published(arena, monkeypatch):
    (host,) = arena.competition()
    monkeypatch.setenv("DOS_SERVER", host.invitation)
    Path("class.csv").write_text("Name,Email\nAnn Zzed,ann@zzschool.org\n")
    add = ["team", "add", "class.csv", "bob@zzmail.org", "--competition", host.competition]
    invited = dos_json(*add)["teams"]
    assert [each["roster_name"] for each in invited] == ["Ann Zzed", "bob@zzmail.org"]
    ann, bob = (arena.client(each["invitation"]) for each in invited)
    enter(ann, python_bot())
    enter(host, "house:random", "bob@zzmail.org")
    number = finish(host, host.start_tournament()).id

    dos("team", "rename", invited[0]["team"], "Owls", "--server", ann.invitation)
    assert ann.status().standing.bot == "Owls"
    check_audit(bob, number)
    site = bob.download_site("site").parent
    Path("site/export").write_text("".join(bob.export()))
    private = ["zzed", "zzschool", "zzmail", invited[0]["team"]]
    assert traces(site, *private, invited[1]["team"]).keys() == {invited[1]["team"]}

    assert [each.invitation for each in host.add_teams([Team(roster_name="ann zzed")])] == [""]
    with host.export_competition("out").open(encoding="utf-8-sig") as file:
        row = next(csv.DictReader(file))
    assert (row["team"], row["public_name"], row["folder"]) == ("Ann Zzed", "Owls", "Ann-Zzed")
    assert (
        arena.client(host.set_link()).join("Ann Zzed").team == "Ann Zzed"
    )  # A refusal would tell.


def test_the_server_expires_old_games_by_itself(sandbox, tmp_path, monkeypatch):
    monkeypatch.setattr(cleanup, "_ROUND_SECONDS", 0.2)
    with arena_in(tmp_path / "data", sandbox, live_site=True) as arena:
        host, owls, larks = arena.competition("Owls", "Larks")
        sent = enter(owls, python_bot(at_import=PRINTS))
        enter(host, "house:random", "Hawks")
        built = arena.folder.bundle_store.build_of(enter(larks, python_bot()).bundle)
        (built / "bot.py").write_text("raise SystemExit")  # Its last tournament has forfeits.
        seal(built)
        old = finish(host, host.start_tournament()).id
        host.update_team(Team(name="Larks", disqualified=True), ["disqualified"])
        latest = finish(host, host.start_tournament()).id
        host.update_team(Team(name="Larks"), ["disqualified"])
        before = figures(owls, old)
        check_audit(owls, old)
        audit = arena.folder.path / f"site/tournament-{old}/audit"
        until(audit.exists)
        host.update_competition(Settings(keep_for={"seconds": 1}), ["keep_for"])
        until(lambda: not audit.exists())
        assert figures(owls, old) == before
        for call in [
            lambda: list(owls.games(old)),
            lambda: list(owls.export(old)),
            lambda: list(owls.logs(tournament=old)),
            lambda: owls.download_audit("none", old),
            lambda: host.add_stage(old),
        ]:
            with refused("FAILED_PRECONDITION", "have expired"):
                call()
        assert "has expired" in next(owls.follow_submission(sent.id)).log
        assert "forfeited 8" in dos("status", "--server", larks.invitation).stdout
        assert "zzprinted" in next(owls.logs()).text
        check_audit(owls, latest)
        assert "played" in host.export_competition("out").read_text("utf-8-sig")
        kept = host.update_competition(Settings(keep_for={"seconds": 0}), ["keep_for"])
        assert not kept.settings.keep_for.seconds
