"""How each two bots did against each other: the cross-table, and a page for each pairing."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations
from typing import Any

import numpy as np

from dos_proto.v1.standings_pb2 import Standings, WinShare
from dos_tournaments.ratings import from_the_other_side
from dos_tournaments.ratings.counting import replaced_bots
from dos_tournaments.ratings.outcomes import Outcomes
from dos_tournaments.site.addresses import bot_path, pairing_path
from dos_tournaments.site.game_lists import GameLists
from dos_tournaments.site.rendering import render
from dos_tournaments.site.replays import Shown
from dos_tournaments.site.writer import Page
from dos_tournaments.wording.results import share_in_words

_NOTABLE = 120  # With more seats, a pairing is also in the games that were chosen for others.
_SHADES = 4  # On each side of an even result.


@dataclass(frozen=True)
class Bot:
    name: str
    entry: int
    rank: int = 0  # 0 if it has none that counts.
    link: str = ""
    replaced: bool = False  # By a late entry.


@dataclass(frozen=True)
class Pairing:
    """The games of two bots, from the side of `bot`."""

    bot: Bot
    opponent: Bot
    games: int
    won: int
    lost: int
    result: WinShare | None = None
    surprising: bool = False

    @property
    def link(self) -> str:
        return pairing_path(self.bot.entry, self.opponent.entry)

    @property
    def share(self) -> float:
        return self.won / (self.won + self.lost) if self.won + self.lost else 0.5

    @property
    def percent(self) -> str:
        """The share of wins, rounded exactly, so that the two sides add up to 100."""
        decided = self.won + self.lost
        return str(round(Fraction(100 * self.won, decided))) if decided else "\N{EN DASH}"

    @property
    def shade(self) -> str:
        """The class of its colour. Good bots differ little, so shades are finest near a half."""
        depth = round(_SHADES * (2 * abs(self.share - 0.5)) ** 0.6)
        return f"{'w' if self.share > 0.5 else 'l'}{depth}"

    @property
    def interval(self) -> str:
        return share_in_words(self.result) if self.result else ""


# A row for each bot, in the order of the standings. None where two never met.
CrossTable = dict[Bot, list[Pairing | None]]


def cross_table(standings: Standings, games: Outcomes) -> CrossTable:
    """A row for each line. The field of a late entry has no lines, and is only in the columns."""
    replaced = replaced_bots(standings)
    bots = []
    for line in standings.standings:
        rank = 0 if line.bot in replaced else line.rank
        bots.append(Bot(line.bot, line.entry, rank, bot_path(line.entry), line.bot in replaced))
    listed = {bot.entry for bot in bots}
    bots += [
        Bot(*bot) for bot in zip(games.names, games.entries, strict=True) if bot[1] not in listed
    ]
    order = np.array(games.bots_of(bot.entry for bot in bots), np.intp)
    met = np.zeros((len(games.names), len(games.names)), np.int64)
    for one, other in combinations(games.seats.T, 2):
        np.add.at(met, (one, other), 1)
    meetings, wins = (each[np.ix_(order, order)] for each in (met + met.T, games.head_to_head()))
    rated = {(pair.bot, pair.opponent): pair for pair in standings.head_to_head}

    def cell(row: int, column: int) -> Pairing | None:
        if not meetings[row, column]:
            return None
        pair = rated.get((min(row, column), max(row, column)))
        return Pairing(
            bots[row],
            bots[column],
            int(meetings[row, column]),
            int(wins[row, column]),
            int(wins[column, row]),
            (pair.result if row < column else from_the_other_side(pair.result)) if pair else None,
            bool(pair and pair.surprising),
        )

    return {
        bot: [cell(row, n) for n in range(len(bots))] for row, bot in enumerate(bots[: len(listed)])
    }


def each_once(cross: CrossTable) -> list[Pairing]:
    """Each pairing once, from the side of the better bot."""
    return [cell for row, cells in enumerate(cross.values()) for cell in cells[row:] if cell]


def surprises(cross: CrossTable) -> list[Pairing]:
    """The pairings that depart from the ratings, the furthest first."""
    odd = [pairing for pairing in each_once(cross) if pairing.surprising]
    return sorted(odd, key=lambda p: -abs(p.share - p.result.expected) if p.result else 0)


def pairing_pages(
    cross: CrossTable, shown: list[Shown], games: GameLists | None, **values: Any
) -> Iterator[Page]:
    """A page for each two bots that met. There are no `games` while they are closed."""
    listed = defaultdict(list)
    for each in sorted(shown, key=lambda each: (each.game.deal, sorted(each.game.entries))):
        for pair in combinations(each.game.entries, 2):
            listed[frozenset(pair)].append(each)
    for pairing in each_once(cross):
        pair = pairing.bot.entry, pairing.opponent.entry
        yield render(
            pairing.link,
            "pairing.html",
            pairing=pairing,
            notable=listed[frozenset(pair)][:_NOTABLE],
            games=games.of_pairing(*pair) if games else {},
            **values,
        )
