"""Noting when a ladder has a new leader, for the news. It goes by what the public sees."""

from collections.abc import Iterator

from sqlmodel import col, select

from dos_tournaments.ratings import widest_margin
from dos_tournaments.ratings.divisions import among_teams, divisions_in, in_division
from dos_tournaments.results import THE_PUBLIC, KindName, Results, Snapshot, View
from dos_tournaments.store.competitions import settings_of
from dos_tournaments.store.database import Database
from dos_tournaments.store.models import Competition, Lead


def note_new_leaders(database: Database, now: float) -> None:
    with Results(database, audience=THE_PUBLIC).snapshot() as snapshot:
        ladders = snapshot.views(KindName.LADDER, unended=True)
        new = [
            lead for each in ladders if each.competition_id for lead in _new(snapshot, each, now)
        ]
    if new:
        with database.write() as session:
            session.add_all(new)


def _new(snapshot: Snapshot, ladder: View, now: float) -> Iterator[Lead]:
    """The leaders that are news: of all the teams, and of each division.

    A first few lucky games are none. Nor is a return of the same version, unless it is shown
    better than all the others, so two close rivals do not fill the news.
    """
    precision = settings_of(
        snapshot.session.get_one(Competition, ladder.competition_id)
    ).ladder_precision
    every = select(Lead).where(Lead.tournament_id == ladder.id).order_by(col(Lead.id))
    leads, standings = snapshot.session.exec(every).all(), ladder.standings()
    for division in ["", *divisions_in(standings)]:
        ranked = in_division(standings, division) if division else among_teams(standings)
        lines = [line for line in ranked.standings if line.rank]
        if len(lines) < 2 or ranked.groups > 1 or lines[1].rank == 1:
            continue
        first, earlier = lines[0], [lead.entry for lead in leads if lead.division == division]
        if earlier and ladder.entries[earlier[-1]].owner == ladder.entries[first.entry].owner:
            continue
        is_clear = first.worst_rank == 1
        is_precise = widest_margin(first) <= precision
        if is_clear or (is_precise and first.entry not in earlier):
            yield Lead(
                tournament_id=ladder.id,
                entry=first.entry,
                division=division,
                at=now,
                is_clear=is_clear,
            )
