"""Playing the games of a review at home, against copies of the coach."""

from collections.abc import Callable, Sequence
from itertools import product
from math import ceil

import trio

from dos_referee.records.export import export_game
from dos_referee.seats.report import SeatReport
from dos_referee.table import GameResult
from dos_tournaments.authoring.compare import Comparison, Duel
from dos_tournaments.authoring.debug import PastSeat
from dos_tournaments.authoring.sequential import SequentialTest
from dos_tournaments.workers.interface import Workers
from dos_tournaments.workers.retries import play_with_retries

_DEALS_A_SITTING = 5


async def play_games(
    workers: Workers, duel: Duel, count: int, on_games: Callable[[int], object]
) -> tuple[list[PastSeat], Comparison]:
    """The new bot's games, from each seat in turn. The comparison has what was forfeited."""
    seats = range(duel.rules.seats)
    deals = range(1, ceil(count / len(seats)) + 1)
    played: dict[tuple[int, int], tuple[GameResult, Sequence[SeatReport]]] = {}

    async def play(seat: int, block: range) -> None:
        result = await play_with_retries(workers, duel.sitting(seat, block), on_games)
        for deal, game in zip(block, result.games, strict=True):
            played[deal, seat] = game, result.seats

    async with trio.open_nursery() as players:
        for first, seat in product(range(0, len(deals), _DEALS_A_SITTING), seats):
            players.start_soon(play, seat, deals[first : first + _DEALS_A_SITTING])
    comparison, games = Comparison(duel, SequentialTest(0, seats=len(seats))), []
    for deal in deals:
        comparison.add(deal, [played[deal, seat] for seat in seats])
    for number, (deal, seat) in enumerate(product(deals, seats), 1):
        record = played[deal, seat][0].record
        names = [duel.new.name if each == seat else duel.old.name for each in seats]
        export = export_game(str(number), names, record)
        games.append(PastSeat(export, duel.rules, seat, record.deal.seed(seat)))
    return games[:count], comparison
