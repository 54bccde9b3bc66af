"""A late entry's interval, against bots whose strengths are known."""

from dataclasses import replace

import numpy as np
import pytest

from dos_tournaments.ratings import RATING_METHOD
from dos_tournaments.ratings.late_entry import late_standings
from dos_tournaments.ratings.outcomes import NO_WINNER
from dos_tournaments.ratings.standings import standings_of
from dos_tournaments.scheduling.late_entry import LATE_BOT, against_field, deals_as_in
from dos_tournaments.scheduling.round_robin import Shape
from tests.tournaments.ratings.simulation import ELO_PER_UNIT, from_wins, outcomes_of, simulate


def late_games(rng, elo, field, seats, deals):
    """With the luck that `simulate` has."""
    blocks = list(against_field(len(field), seats, deals).blocks)
    seated = np.repeat([block.seats for block in blocks], [block.deals for block in blocks], axis=0)
    deal = np.concatenate([block.first_deal + np.arange(block.deals) for block in blocks])
    kind, dealt = rng.random((len(deal), 1)), deal.max() + 1
    of_seats, of_bots = rng.gumbel(size=(dealt, seats)), rng.gumbel(size=(dealt, len(field) + 1))
    luck = np.select(
        [kind < 0.3, kind < 0.7],
        [of_seats[deal], of_bots[deal[:, None], seated]],
        rng.gumbel(size=seated.shape),
    )
    winner = (np.array([elo, *field])[seated] / ELO_PER_UNIT + luck).argmax(axis=1)
    games = outcomes_of(["late", *map(str, range(len(field)))], seated, winner, deal)
    return replace(games, entries=range(len(field) + 1))


def coverage(runs, bots, seats, anchor, deals=30, late_deals=0):
    rng, held = np.random.default_rng(1), 0
    late_deals = late_deals or deals_as_in(Shape.of(bots, seats, deals), deals)
    for _ in range(runs):
        elo, *field = rng.normal(0, 100, bots + 1)
        final = simulate(rng, field, seats, deals)
        late = late_games(rng, elo, field, seats, late_deals)
        (line,) = late_standings(final, late, LATE_BOT, 0.05, anchor, RATING_METHOD).standings
        true = 1500 + elo - (field[int(anchor)] if anchor else np.mean(field))
        held += line.low <= true <= line.high
    return held / runs


@pytest.mark.parametrize(("seats", "anchor"), [(2, "0"), (3, "")])
@pytest.mark.slow
def test_the_interval_holds_the_true_rating_on_the_finals_scale(seats, anchor):
    """With so many late games, most of the error in a gap to an anchor is the final's."""
    assert 0.88 <= coverage(100, 4, seats, anchor, late_deals=150) < 1


@pytest.mark.parametrize("method", [1, RATING_METHOD])
def test_a_bot_that_does_as_well_as_one_of_the_field_gets_its_rating(method):
    final = from_wins(bc=300, cb=100, cd=300, dc=100, bd=360, db=40)
    late = from_wins(ab=200, ba=200, ac=300, ca=100, ad=360, da=40)
    best = standings_of(final, method=method).standings[0]
    (line,) = late_standings(final, late, LATE_BOT, 0.05, "", method).standings
    assert line.elo == pytest.approx(best.elo, abs=1)
    assert (line.best_rank, line.worst_rank, line.games, line.wins) == (1, 2, 1200, 860)


def with_a_dead_bot(games):
    """It is d, which has lost all these games."""
    return replace(games, forfeited=2 * (games.seats[:, 1] == games.names.index("d")))


@pytest.mark.parametrize("dead_in_the_final", [True, False])
def test_a_bot_that_works_only_in_the_final_or_only_later_does_not_move_it(dead_in_the_final):
    among_the_rest = {"ab": 200, "ba": 200, "ac": 300, "ca": 100}
    if dead_in_the_final:
        final = with_a_dead_bot(from_wins(bc=300, cb=100, bd=400, cd=400))
        late = from_wins(**among_the_rest, ad=200, da=200)
    else:
        final = from_wins(bc=300, cb=100, bd=200, db=200, dc=300, cd=100)
        late = with_a_dead_bot(from_wins(**among_the_rest, ad=400))
    (equal,) = (line for line in standings_of(final).standings if line.bot == "b")
    now, as_stored = (
        late_standings(final, late, LATE_BOT, 0.05, "", method).standings[0].elo
        for method in (RATING_METHOD, 2)
    )
    assert now == pytest.approx(equal.elo, abs=5)
    assert abs(as_stored - equal.elo) > 100


def test_without_a_game_that_has_a_winner_it_is_not_rated():
    final, late = from_wins(bc=3, cb=1), from_wins(ab=2, ca=2)
    undecided = [replace(each, winner=0 * each.winner + NO_WINNER) for each in (final, late)]
    for games in ((undecided[0], late), (final, undecided[1])):
        (line,) = late_standings(*games, LATE_BOT, 0.05, "", RATING_METHOD).standings
        assert (line.group, line.rank, line.games) == (0, 0, 4)
