"""Finding the games of one bot that are worth a look."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

from dos_proto.v1.results_pb2 import GameSummary
from dos_referee.errors import UserError
from dos_referee.text import folded
from dos_tournaments.wording.seat_names import with_versions


def seat_of(bot: str, game: GameSummary, version: int = 0) -> int:
    """The bot's seat. Where two of its versions meet, it is that of `version`, or of the newer."""
    seats = [seat for seat, name in enumerate(game.bots) if folded(name) == folded(bot)]
    if not game.versions:
        return seats[0]
    return max(seats, key=lambda seat: (game.versions[seat] == version, game.versions[seat]))


def has_won(bot: str, game: GameSummary, version: int = 0) -> bool:
    return game.HasField("winner") and game.winner == seat_of(bot, game, version)


def has_forfeited(bot: str, game: GameSummary, version: int = 0) -> bool:
    return any(forfeit.seat == seat_of(bot, game, version) for forfeit in game.forfeits)


def against(
    opponent: str, bot: str, games: Sequence[GameSummary], version: int = 0
) -> list[GameSummary]:
    """The bot's games against `opponent`, which may have its version, as in "owl v2".

    Raises UserError if the bot has played, but never met this opponent.
    """
    meetings, met = [], set()
    for game in games:
        own = seat_of(bot, game, version)
        names = enumerate(zip(game.bots, with_versions(game.bots, game.versions), strict=True))
        others = [pair for seat, pair in names if seat != own]
        met |= {with_version for _, with_version in others}
        if any(folded(name) == folded(opponent) for pair in others for name in pair):
            meetings.append(game)
    if games and not meetings:
        raise UserError(
            f"{bot} played no game against {opponent}. It met {', '.join(sorted(met)[:50])}."
        )
    return meetings


def chance_of_losing_every_seat(seats: int) -> float:
    """The chance that one of equal bots loses a whole deal. It is less where cards decide."""
    return (1 - 1 / seats) ** seats


def lost_from_every_seat(
    bot: str, games: Iterable[GameSummary], version: int = 0
) -> list[GameSummary]:
    """The games of the deals that it never won. Those of each deal come together."""
    lost = [game for game in games if not has_won(bot, game, version)]
    counts = Counter(map(_deal_and_lineup, lost))
    order = {key: place for place, key in enumerate(counts)}
    whole = [game for game in lost if counts[_deal_and_lineup(game)] >= len(game.bots)]
    return sorted(whole, key=lambda game: order[_deal_and_lineup(game)])


def _deal_and_lineup(game: GameSummary) -> Hashable:
    return game.deal, frozenset(game.bots)
