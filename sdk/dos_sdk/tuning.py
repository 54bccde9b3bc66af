"""Many games in this process, with no sandbox and no clock."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import sqrt
from typing import Any

from dos_referee.rules.deal import Deal, secret_from_seed
from dos_referee.rules.log import Log
from dos_referee.rules.settings import Rules
from dos_sdk.bot import Bot
from dos_sdk.player import Player


@dataclass(frozen=True, repr=False)
class Tally:
    """The results of `play_games`. Each tuple has an entry for each bot, in the order given."""

    names: tuple[str, ...]
    games: int
    wins: tuple[int, ...]
    shares: tuple[float, ...]
    intervals: tuple[tuple[float, float], ...]

    def __repr__(self) -> str:
        width = max(map(len, self.names))
        return "\n".join(
            f"{name:{width}}  won {share:6.1%} ({low:.1%} to {high:.1%}), {wins} of {self.games}"
            for name, wins, share, (low, high) in zip(
                self.names, self.wins, self.shares, self.intervals, strict=True
            )
        )


def play_games(
    bots: Sequence[type[Bot]],
    deals: int,
    *,
    rules: Rules | None = None,
    seed: str | int = 0,
    params: Sequence[Mapping[str, Any]] | None = None,
) -> Tally:
    """Play each deal in every rotation of the seats. A bot's exception is passed on.

    `params` has, for each bot, the values that replace its defaults.
    """
    # Here, so that a bot's start does not pay for them.
    from dos_referee.bundles.params import spell
    from dos_sdk.params import params_of

    for bot in bots:
        if not (isinstance(bot, type) and issubclass(bot, Bot)):
            raise TypeError(f"play_games takes subclasses of Bot, not {bot!r}. Pass the class.")
    seats = len(bots)
    rules = rules or Rules.of(seats=seats)
    if seats != rules.seats:
        raise ValueError(f"These rules need {rules.seats} bots, one for each seat, not {seats}.")
    if deals < 1:
        raise ValueError(f"Play at least one deal, not {deals}.")
    given = list(params or [{}] * seats)
    if len(given) != seats or not all(isinstance(values, Mapping) for values in given):
        raise ValueError("params needs a dict for each bot, as in params=[{'depth': 2}, {}].")
    entries = [(bot, params_of(bot, values)) for bot, values in zip(bots, given, strict=True)]
    secret = secret_from_seed(str(seed))
    won = [[0] * deals for _ in bots]
    for number in range(deals):
        deal = Deal.of(secret, number + 1)  # Tournaments count their deals from 1.
        for shift in range(seats):
            winner = _play([*entries[shift:], *entries[:shift]], rules, deal)
            won[(winner + shift) % seats][number] += 1
    return Tally(
        names=tuple(
            f"{bot.__name__}@{spell(values)}" if values else bot.__name__
            for bot, values in zip(bots, given, strict=True)
        ),
        games=deals * seats,
        wins=tuple(map(sum, won)),
        shares=tuple(sum(wins) / (deals * seats) for wins in won),
        intervals=tuple(_interval([count / seats for count in wins]) for wins in won),
    )


def _play(bots: list[tuple[type[Bot], Mapping[str, Any]]], rules: Rules, deal: Deal) -> int:
    from dos_referee.table import Table  # Here, so that a bot's start does not pay for it.

    log = Log(rules.seats)
    table = Table(rules, deal, {}, log)
    heard = [0] * rules.seats
    game = table.game
    players: dict[int, Player] = {}
    while not game.over:
        seat = game.seat
        if seat not in players:
            bot_class, params = bots[seat]
            players[seat] = Player(bot_class, table.seeds[seat], params)
        view = game.view(seat)
        view.events = tuple(log.told[seat][heard[seat] :])
        heard[seat] += len(view.events)
        table.pick(players[seat].choose(view))
    for seat, player in players.items():
        player.hear(log.told[seat][heard[seat] :])
    assert game.winner is not None  # Nobody forfeits here.
    return game.winner


def _interval(shares: list[float]) -> tuple[float, float]:
    """The 95% interval of a share. It is over deals, as a deal's games are not independent."""
    # One deal won and one lost keep a short or one-sided run from looking certain.
    padded = [*shares, 0.0, 1.0]
    count = len(padded)
    mean = sum(padded) / count
    margin = 1.96 * sqrt(sum((share - mean) ** 2 for share in padded) / (count * (count - 1)))
    return max(0.0, mean - margin), min(1.0, mean + margin)
