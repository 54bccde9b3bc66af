"""What a host is shown before publishing, from finals whose winners are made up."""

import random
from dataclasses import replace

import pytest

from dos_referee.seats.report import SeatReport
from dos_referee.sitting import SittingResult
from dos_tournaments.errors import NotNow
from dos_tournaments.hosting import final_report
from dos_tournaments.play import lifecycle
from dos_tournaments.store import sittings, tournaments
from dos_tournaments.store.models import State
from tests.support.finals import FinalCup
from tests.support.stored import STYLE, game

STRENGTHS = {"A": 1.5, "B": 1.2, "Boss": 0.7, "C": 1.0, "Feeder": 1.0}


def play(cup, started, thrown=False, quitter=""):
    """With `thrown`, Feeder loses every game against Boss."""
    database, luck = cup.folder.database, random.Random(1)
    with database.read() as session:
        name_of = {each.bundle: each.name for each in tournaments.entries_of(session, started.id)}
    report = SeatReport("", 1, 0.0, 0.0, 0.0, 0, STYLE)
    for place, sitting in sittings.unplayed_sittings(database, started.id):
        names, results = [name_of[bundle] for bundle in sitting.bundles], []
        played = game(
            sitting.rules, sitting.deals[0], 0, names.index(quitter) if quitter in names else None
        )
        for _ in sitting.deals:
            (winner,) = luck.choices([0, 1], [STRENGTHS[name] for name in names])
            if thrown and set(names) == {"Boss", "Feeder"}:
                winner = names.index("Boss")
            results.append(played if quitter in names else replace(played, winner=winner))
        sittings.save_sitting(database, started.id, place, SittingResult(results, [report] * 2))
    lifecycle.stop_running(database, started.id, State.FINISHED)
    return cup.call(final_report.get)


@pytest.fixture
def cup(folder):
    return FinalCup(folder, *STRENGTHS, deals=100)


def moves(changes):
    return {each.bot: (each.rank, each.rank_without) for each in changes}


def test_a_fair_final_has_nothing_to_show(cup):
    (final,) = cup.started()
    with pytest.raises(NotNow, match="is running"):
        cup.call(final_report.get)
    assert [field.name for field, _ in play(cup, final).ListFields()] == ["final"]


def test_thrown_games_are_the_only_pairing_shown_with_the_places_without_them(cup):
    report = play(cup, *cup.started(), thrown=True)
    (pairing,) = report.pairings
    assert (pairing.bot, pairing.opponent, pairing.result.wins) == ("Boss", "Feeder", 200)
    with_them, without = moves(report.without_pairings)["Boss"]
    assert (with_them < 4, without) == (True, 5)


def test_games_thrown_to_a_late_entry_are_shown_too(cup):
    play(cup, *cup.started())
    late = cup.judge("Boss")
    report = play(cup, late, thrown=True)
    assert [(each.bot, each.opponent, each.tournament) for each in report.pairings] == [
        ("Boss", "Feeder", late.id)
    ]
    assert list(moves(report.without_pairings)) == ["Boss"]


def test_forfeits_are_shown_with_a_reason(cup):
    report = play(cup, *cup.started(), quitter="A")
    (lost,) = report.forfeits
    assert (lost.bot, lost.forfeits, lost.games) == ("A", 800, 800)
    assert "resigned" in lost.reason
    assert moves(report.without_forfeits)["A"] == (5, 0)


def test_a_bot_of_the_field_that_forfeits_against_a_late_entry_is_shown_and_moves_no_place(cup):
    play(cup, *cup.started())
    late = cup.judge("Boss")
    report = play(cup, late, quitter="A")
    assert [(each.bot, each.tournament) for each in report.forfeits] == [("A", late.id)]
    assert not report.without_forfeits
