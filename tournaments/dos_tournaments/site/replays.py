"""The games that the pages point out, and those few that also get a page of text."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from dos_proto.v1.standings_pb2 import Standings
from dos_tournaments.ratings.counting import replaced_bots
from dos_tournaments.ratings.outcomes import Outcomes
from dos_tournaments.ratings.tallies import Tallies
from dos_tournaments.results.view import ShownBatches, StoredGame, View
from dos_tournaments.site import selection
from dos_tournaments.site.addresses import game_address, game_path
from dos_tournaments.site.selection import Pick

AUTO, ALL = "auto", "all"
_TEXT_PAGES = 24
_RECENT_BATCHES = 12
_ON_THE_PROJECTOR = 12
_BATCHES_FOR_THE_PROJECTOR = 200


@dataclass(frozen=True)
class Shown:
    game: StoredGame
    why: str = ""
    has_text: bool = False

    @property
    def link(self) -> str:
        """Its address. A page of text leads on to the viewer by itself, where scripts run."""
        return (game_path if self.has_text else game_address)(self.game.number)


def games_to_show(view: View, standings: Standings, games: Outcomes, asked: str) -> list[Shown]:
    """Chooses games. `asked` says which get a page of text: AUTO, ALL, or so many a pairing."""
    if view.games.numbers.closed:
        return []
    listed = [line.entry for line in standings.standings]
    ranking = listed + sorted(set(games.entries).difference(listed))
    each = selection.usual_allowance(len(ranking)) if asked in (AUTO, ALL) else int(asked)
    everything = asked == ALL or (asked == AUTO and len(games.number) <= selection.SMALL)
    allowance = len(games.seats.T) + 2 if everything else each
    chosen = selection.choose(games, view.drama(games), allowance, ranking)
    if everything:
        chosen |= {number: "" for number in games.number.tolist() if number not in chosen}
    as_text = set(islice(chosen, _TEXT_PAGES if asked == AUTO else None))
    return [
        Shown(game, chosen[game.number], game.number in as_text)
        for game in view.games.stored(chosen)
    ]


def open_tallies(ladder: View, batches: ShownBatches) -> Tallies:
    """The tallies of the batches that count, and still have their games."""
    counted = batches.tallies.without(ladder.disqualified)
    return counted.where(counted.batch > batches.last_expired)


def recent_games(ladder: View, batches: ShownBatches) -> list[Shown]:
    """One game from each of a ladder's last batches, the newest first."""
    deals = batches.first_deals(open_tallies(ladder, batches).batch[-_RECENT_BATCHES:].tolist())
    return [Shown(game) for game in ladder.games.stored(map(min, deals))][::-1]


def playlist(view: View, standings: Standings) -> list[Pick]:
    """The games that the projector plays: those of the best bots, and none that was forfeited."""
    if view.batches:
        return _comebacks(view, view.batches, standings)
    if view.description.expired:
        return []
    replaced = replaced_bots(standings)
    place = {line.entry: place for place, line in enumerate(standings.standings)}
    worthy = [
        each
        for each in games_to_show(view, standings, view.outcomes, AUTO)
        if each.why and not each.game.record.forfeits and replaced.isdisjoint(each.game.bots)
    ]
    worthy.sort(key=lambda each: max(place[entry] for entry in each.game.entries))
    return [(each.game.number, each.why) for each in worthy[:_ON_THE_PROJECTOR]]


def _comebacks(ladder: View, batches: ShownBatches, standings: Standings) -> list[Pick]:
    """The biggest comeback in each of the recent batches between the strongest entries."""
    recent = open_tallies(ladder, batches)
    recent = Tallies(recent.seats, recent.rows[-_BATCHES_FOR_THE_PROJECTOR:])
    strength = np.full(len(ladder.entries), -np.inf)
    for line in standings.standings:
        strength[line.entry] = line.elo
    weakest = strength[recent.lineup].min(axis=1)
    best = recent.batch[np.argsort(weakest, kind="stable")[::-1][:_ON_THE_PROJECTOR]]
    return [
        (game, f"A comeback from {behind} behind" if behind else "A recent game")
        for game, behind in filter(None, map(batches.biggest_comeback, best.tolist()))
    ]
