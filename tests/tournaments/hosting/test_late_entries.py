"""Playing a final's field afterwards: after an extension, or to judge a team again."""

import time
from itertools import product

import pytest

from dos_proto.v1.results_pb2 import TOURNAMENT_STATE_CANCELLED, Goal
from dos_tournaments.errors import NotFound, NotNow
from dos_tournaments.hosting import (
    erasing,
    late_entries,
    overview,
    results,
    submissions,
    tournaments,
)
from dos_tournaments.hosting.paging import Page
from dos_tournaments.hosting.timetable import Timetable
from dos_tournaments.play.expiry import expire
from dos_tournaments.results import Results, cache
from dos_tournaments.store import models
from dos_tournaments.store.tournaments import entries_of
from tests.support.finals import FinalCup, move_clock
from tests.support.hosting import DAY

TEAMS = ("Hawks", "Owls", "Wrens")


@pytest.fixture
def cup(folder):
    return FinalCup(folder, *TEAMS, deals=4)


def awaited(cup, final):
    with cup.folder.database.read() as session:
        row = session.get_one(models.Tournament, final.id)
        competition = session.get_one(models.Competition, row.competition_id)
        return [team.name for team in late_entries.awaited(session, competition, final.id)]


def bundles(cup, tournament):
    with cup.folder.database.read() as session:
        return [entry.bundle for entry in entries_of(session, tournament.id)]


def test_a_late_entry_plays_the_frozen_field_and_changes_no_other_result(cup, monkeypatch):
    cup.extend("Larks", DAY)
    (final,) = cup.play_what_is_due()
    before = cup.standings()
    cup.enter("Larks", "# late")
    cup.enter(None, "# not the one that played the final", "Owls")
    assert cup.started() == []
    assert awaited(cup, final) == ["Larks"]

    move_clock(monkeypatch, DAY + 1)
    (late,) = cup.started()
    assert (late.late_for, late.late_bot, late.games) == (final.id, "Larks", 3 * 4 * 2)
    assert bundles(cup, late)[1:] == bundles(cup, final)
    assert late.stages[0].commitment != final.stages[0].commitment
    assert not cup.standings().late_entries
    assert awaited(cup, final) == ["Larks"]
    cup.finish(late)
    assert cup.started() == awaited(cup, final) == []

    after = cup.standings(by="Larks")
    (result,) = after.late_entries
    assert (result.tournament, result.standing.games) == (late.id, 24)
    assert result.standing.low < result.standing.elo < result.standing.high
    after.ClearField("late_entries")
    assert after == before
    assert cup.status("Larks").standing == result.standing
    assert cup.status("Hawks").tournament.id == final.id


def test_a_team_that_names_no_tournament_reads_the_games_of_its_published_late_entry(folder):
    cup = FinalCup(folder, *TEAMS, hold_final=True)

    def games(team, tournament=0):
        return len(cup.call(results.games, tournament, "", False, Page(), by=team)[0])

    (final,) = cup.play_what_is_due()
    cup.publish()
    late = cup.finish(cup.judge("Owls", deals=1))
    assert games("Owls") == 8
    cup.publish()
    assert (games("Owls"), games("Owls", final.id), games("Hawks")) == (4, 8, 8)
    assert len(list(cup.call(results.export, 0, 0, by="Owls"))) == late.games


def test_the_overview_lists_what_waits_to_be_published(folder):
    cup = FinalCup(folder, *TEAMS, hold_final=True)

    def waiting():
        return [each.id for each in cup.call(overview.get).competitions[0].unpublished]

    (final,) = cup.started()
    assert waiting() == []
    cup.finish(final)
    late = cup.finish(cup.judge("Owls"))
    assert waiting() == [final.id, late.id]
    cup.publish()
    assert waiting() == []


def test_an_extension_that_brings_no_new_entry_leaves_the_finals_result(cup, monkeypatch):
    for team in TEAMS:
        cup.extend(team, DAY)
    cup.play_what_is_due()
    cup.enter("Owls", "# better")
    cup.enter("Wrens", "# worse")
    cup.call(submissions.choose_version, "", 1, by="Wrens")
    move_clock(monkeypatch, DAY + 1)
    cup.enter(None, "# from the host, afterwards", "Hawks")
    (late,) = cup.play_what_is_due()
    assert list(late.bots) == ["Owls", "Hawks", "Wrens"]


def test_a_late_entry_waits_for_its_trial_and_is_not_begun_again_once_cancelled(cup, monkeypatch):
    cup.extend("Owls", DAY)
    cup.play_what_is_due()
    cup.enter("Owls", "# second")
    last_minute = cup.submit("Owls", "# third")
    move_clock(monkeypatch, DAY + 1)
    assert cup.started() == []
    cup.decide(last_minute.id)
    (late,) = cup.started()
    assert bundles(cup, late)[0] == last_minute.bundle
    cup.call(tournaments.control, late.id, TOURNAMENT_STATE_CANCELLED)
    assert cup.started() == []
    assert not cup.standings().late_entries


def test_only_the_host_sees_the_final_while_any_team_may_submit(cup, monkeypatch):
    cup.extend("Owls", DAY)
    (final,) = cup.play_what_is_due()
    late = cup.finish(cup.judge("Hawks"))
    for team in ("Owls", "Hawks"):
        assert not cup.status(team).HasField("tournament")
        assert cup.status(team).final_hashes == [final.stages[0].commitment]
    for number, team in product((0, final.id, late.id), ("Owls", "Hawks")):
        with pytest.raises(NotFound, match="once no team can submit any more"):
            cup.standings(number, by=team)
        with pytest.raises(NotFound):
            cup.call(results.export, number, 0, by=team)
        with pytest.raises(NotFound):
            cup.public.tournament(number)

    timetable, changes = Timetable(cup.folder.database, cup.uploads, lambda: time.time()), []
    timetable.start_what_is_due(2)
    move_clock(monkeypatch, DAY + 1)
    with cup.folder.database.announcing(changes.append):
        timetable.start_what_is_due(2)
    assert [each.tables for each in changes] == [{models.Tournament}]  # So the site is written.
    assert cup.public.tournament().id == cup.status("Owls").tournament.id == final.id
    assert not cup.status("Owls").final_hashes


def test_an_unused_extension_after_the_final_brings_no_game(cup, monkeypatch):
    (final,) = cup.play_what_is_due()
    assert cup.public.tournament().id == final.id
    cup.extend("Owls", DAY)
    with pytest.raises(NotFound):
        cup.standings(by="Owls")
    move_clock(monkeypatch, DAY + 1)
    assert not cup.started()
    assert cup.standings(by="Owls").tournament.id == final.id


def test_the_last_judgement_counts_and_is_held_like_its_final(folder):
    cup = FinalCup(folder, *TEAMS, hold_final=True)
    with pytest.raises(NotNow, match="no final yet"):
        cup.judge("Owls")
    (final,) = cup.started()
    for too_soon in (cup.publish, lambda: cup.judge("Owls")):
        with pytest.raises(NotNow, match="is running"):
            too_soon()
    cup.finish(final)
    with pytest.raises(NotNow, match="no version"):
        cup.judge("Larks")
    first = cup.judge("Owls")
    with pytest.raises(NotNow, match="being judged already"):
        cup.judge("Owls")
    cup.finish(first)
    with pytest.raises(NotNow, match="dos tournament judge"):
        cup.call(tournaments.add_stage, first.id, 1, Goal())
    cup.publish()
    second = cup.finish(cup.judge("Owls", deals=3))
    assert second.games == 2 * 3 * 2

    def counted(by):
        return [each.tournament for each in cup.standings(by=by).late_entries]

    assert (counted(None), counted("Owls")) == ([second.id], [first.id])
    assert cup.status("Owls").tournament.id == first.id
    cup.publish()
    assert counted("Owls") == [second.id] == [cup.status("Owls").tournament.id]


def test_a_late_result_outlasts_restarts_expiry_and_erasing(cup):
    cup.play_what_is_due()
    cup.enter(None, "# late", "Larks")
    late = cup.finish(cup.judge("Larks"))
    (result,) = cup.standings(late.late_for).late_entries
    cup.finish()  # A later tournament lets earlier ones expire.
    assert not any(expire(cup.folder.database, time.time() + 30 * DAY))
    cup.call(erasing.erase_team, "Hawks")
    cache.forget_names()
    assert list(cup.standings(late.late_for).late_entries) == [result]
    assert list(cup.judge("Owls").bots) == ["Owls", "Wrens"]

    cup.call(erasing.erase_team, "Larks")
    (kept,) = cup.standings(late.late_for).late_entries
    assert kept.standing.bot.startswith("(erased")
    assert kept.standing.elo == result.standing.elo


def test_a_readmitted_team_is_told_the_result_that_counts(cup):
    (final,) = cup.play_what_is_due()
    late = cup.judge("Owls")
    cup.change_team("Owls", disqualified=True)
    cup.finish(late)
    cup.change_team("Owls", disqualified=False)
    status, standings = cup.status("Owls"), cup.standings()
    assert (status.tournament.id, list(standings.late_entries)) == (final.id, [])
    assert status.standing in standings.standings


def test_a_late_result_follows_its_finals_anchor_stages_and_disqualifications(cup):
    (final,) = cup.play_what_is_due()
    cup.finish(cup.judge("Owls"))

    def line(anchor=""):
        standings = cup.standings(anchor=anchor)
        (late,) = standings.late_entries
        return late.standing, late.standing.elo - standings.standings[0].elo

    free, gap = line()
    for anchor in ("hawks", "owls"):
        pinned, its_gap = line(anchor)
        assert pinned.rank == free.rank
        assert its_gap == pytest.approx(gap, abs=0.03)
    cup.finish(cup.call(tournaments.add_stage, final.id, 4, Goal()))
    assert line()[0] != free
    cup.change_team("Hawks", disqualified=True)
    assert line()[0].games == free.games // 2
    cup.change_team("Owls", disqualified=True)
    assert not cup.standings().late_entries


def test_erasing_a_team_while_it_is_judged_leaves_no_result(cup):
    cup.play_what_is_due()
    late = cup.judge("Owls")
    cup.call(erasing.erase_team, "Owls")
    assert cup.finish(late).games == 0
    assert not Results(cup.folder.database).standings().late_entries
