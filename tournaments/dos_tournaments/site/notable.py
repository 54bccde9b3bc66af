"""The games that the projector plays. Each tournament's folder keeps its own list."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sqlmodel import Session

from dos_proto.v1.standings_pb2 import Standings
from dos_tournaments.results.ladder_moment import LadderMoment
from dos_tournaments.site.files import read_file
from dos_tournaments.site.rendering import Page
from dos_tournaments.site.replays import Shown
from dos_tournaments.site.selection import Pick
from dos_tournaments.store import shown_batches

_FILE = ".dos-notable"
_MOST = 12
_RECENT_BATCHES = 200


def notable_list(picks: Sequence[Pick]) -> Page:
    """The projector's page is made far more often than the games are chosen, so they are kept."""
    return Page(_FILE, json.dumps(picks[:_MOST]))


def notable_in(home: Path) -> list[Pick]:
    return [(game, why) for game, why in json.loads(read_file(home / _FILE) or "[]")]


def notable_in_tournament(chosen: Sequence[Shown], standings: Standings) -> list[Pick]:
    """Those of the best bots first. A forfeited game is no show."""
    place = {line.entry: place for place, line in enumerate(standings.standings)}
    worthy = [each for each in chosen if each.why and not each.game.record.forfeits]
    worthy.sort(key=lambda each: max(place[entry] for entry in each.game.entries))
    return [(each.game.number, each.why) for each in worthy]


def notable_on_ladder(session: Session, moment: LadderMoment) -> list[Pick]:
    """The biggest comeback in each of the recent batches between the strongest entries."""
    kept = moment.open_tallies
    strength = np.full(len(moment.versions), -np.inf)
    for line in moment.standings.standings:
        strength[line.entry] = line.elo
    weakest = strength[kept.lineup[-_RECENT_BATCHES:]].min(axis=1)
    best = kept.batch[-_RECENT_BATCHES:][np.argsort(weakest, kind="stable")[::-1][:_MOST]]
    return [
        (game, f"A comeback from {behind} behind" if behind else "A recent game")
        for game, behind in shown_batches.biggest_comebacks(
            session, moment.ladder.id, best.tolist()
        )
    ]
