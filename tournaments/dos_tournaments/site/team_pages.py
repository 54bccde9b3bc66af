"""The page of each team on a ladder."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np

from dos_proto.v1.standings_pb2 import Standing
from dos_tournaments.ratings.outcomes import Ints
from dos_tournaments.ratings.tallies import Tallies
from dos_tournaments.results.ladder_moment import LadderMoment
from dos_tournaments.site.files import StampedFile
from dos_tournaments.site.game_lists import GameList
from dos_tournaments.site.rating_chart import Scale
from dos_tournaments.site.rating_history import RatingHistory
from dos_tournaments.site.rendering import Page, render
from dos_tournaments.site.replays import Shown
from dos_tournaments.site.stamps import stamp_with_design
from dos_tournaments.store import shown_batches
from dos_tournaments.store.database import Database
from dos_tournaments.store.games import stored_games
from dos_tournaments.store.shown_batches import Version

_VERSIONS = 30
_RECENT_BATCHES = 4
_LISTED_BATCHES = 100
_FORFEITS_A_BATCH = 2
_WATCHED = 2  # So many of the newest entries: their teams are waiting for the rating.


def team_pages(
    database: Database,
    moment: LadderMoment,
    links: Mapping[int, str],
    histories: Mapping[int, RatingHistory],
    time_zone: str,
    quick: bool,
) -> Iterator[StampedFile]:
    """Every game moves every rating a little, which would have all these pages written each time.

    So a page waits until its team has played, or its entry's rating has moved by a whole Elo.
    In a `quick` build, all but those of the newest entries wait anyway.
    """
    by_team = defaultdict(list)
    for each in moment.versions:
        by_team[each.team or each.name].append(each)  # An erased team has only a stand-in name.
    kept, about = moment.open_tallies, moment.standings.tournament
    everyones = about.competition, about.state, moment.standings.anchor, sorted(moment.disqualified)
    # With the entries in one sorted list, each team's batches are found without a search of all.
    order = np.argsort(kept.lineup.ravel(), kind="stable")
    starts = np.searchsorted(kept.lineup.ravel()[order], np.arange(len(moment.versions) + 1))

    watched = sorted(links)[-_WATCHED:]

    for line in moment.standings.standings:
        own = moment.versions[line.entry]
        places = order[starts[line.entry] : starts[line.entry + 1]]
        rows, seats = np.divmod(places, kept.seats)
        recent = _last_batches(kept, rows)
        forfeited = _last_batches(kept, rows[kept.forfeits[rows, seats] > 0])
        versions = by_team[own.team or own.name]
        met = [*recent.lineup.ravel().tolist(), *forfeited.lineup.ravel().tolist()]
        stamp = stamp_with_design(
            (everyones, time_zone),
            (own, len(versions), line.games, line.group, round(line.elo)),
            (recent.batch.tolist(), forfeited.batch.tolist(), len(rows)),
            [moment.versions[entry].name for entry in met],
        )
        link = links[line.entry]
        listed = kept.batch[rows[-_LISTED_BATCHES:]].tolist()
        make = partial(_page, database, moment, link, line, versions, recent, forfeited, listed)
        make = partial(make, history=histories.get(line.entry), zone=time_zone)
        yield StampedFile.of_page(link, stamp, make, quick and line.entry not in watched)


def _last_batches(tallies: Tallies, rows: Ints) -> Tallies:
    return Tallies(tallies.seats, tallies.rows[rows[-_RECENT_BATCHES:]])


def _page(
    database: Database,
    moment: LadderMoment,
    link: str,
    line: Standing,
    versions: list[Version],
    recent: Tallies,
    forfeited: Tallies,
    listed: list[int],
    **values: object,
) -> Page:
    newest = sorted(versions, key=lambda each: (each.entry != line.entry, -each.version))
    lines = list(filter(None, (moment.ratings.line(each.entry) for each in newest[:_VERSIONS])))
    ladder = moment.ladder.id
    with database.read() as session:
        deals = shown_batches.first_deals(session, ladder, recent.batch.tolist())
        lost = shown_batches.forfeited_games(
            session, ladder, line.entry, forfeited.batch.tolist(), _FORFEITS_A_BATCH
        )
        results = shown_batches.games_by_result(session, ladder, line.entry, listed)
    latest = {game for its_games in deals.values() for game in its_games}
    games = list(stored_games(database, moment.ladder, {*latest, *lost}, moment.seating))[::-1]
    return render(
        link,
        "team.html",
        about=moment.standings.tournament,
        line=line,
        versions=lines,
        older=len(newest[_VERSIONS:]),
        scale=Scale.around(lines),
        forfeits=[
            (game.number, forfeit)
            for game in games
            if game.number in lost
            for forfeit in game.record.forfeits
            if game.entries[forfeit.seat] == line.entry
        ],
        recent=[Shown(each) for each in games if each.number in latest],
        lists={result: GameList.of(np.array(its)) for result, its in results.items() if its},
        **values,
    )
