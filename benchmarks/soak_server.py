"""The `dos` command for the soak. In a competition of single rounds, no bot is started.

There, every trial passes and the games are random. Real bots would need half an hour for 2,000
versions, and cost the server's own process nothing more.
"""

from collections.abc import Callable
from random import Random
from unittest.mock import patch

from dos_referee.rules.deal import Deal
from dos_referee.rules.settings import Rules
from dos_referee.seats.report import SeatReport
from dos_referee.sitting import Sitting, SittingResult
from dos_referee.table import GameResult, Table
from dos_tournaments.cli import main
from dos_tournaments.trial.sitting import TrialResult, TrialSitting
from dos_tournaments.workers.local import LocalWorkers

_REPORT = SeatReport("A line that the bot printed.\n", 440, 0.01, 0.01, 0.001, 20 << 20, {}, 0.02)
_random = Random(0)
_really_play = LocalWorkers.play


def _random_game(rules: Rules, deal: Deal) -> GameResult:
    table = Table(rules, deal, {})
    while not table.game.over:
        table.pick(_random.randrange(len(table.game.legal)))
    return table.result()


async def _play(
    workers: LocalWorkers, sitting: Sitting, on_games: Callable[[int], object]
) -> SittingResult:
    if sitting.rules.target > 1:
        return await _really_play(workers, sitting, on_games)
    if isinstance(sitting, TrialSitting):
        return TrialResult([], [_REPORT])
    games = [_random_game(sitting.rules, deal) for deal in sitting.deals]
    return SittingResult(games, [_REPORT] * sitting.rules.seats)


if __name__ == "__main__":
    with patch.object(LocalWorkers, "play", _play):
        main()
