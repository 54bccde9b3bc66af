"""An author's league: a ladder outside any competition, on which every version stays current."""

from itertools import count

from sqlmodel import Session, col, func, select

from dos_tournaments.scheduling.plan import Entrant, fill_seats
from dos_tournaments.store import ladders, tournaments
from dos_tournaments.store.models import Entry, KindName, SeatReport, Sitting, Tournament

IS_LEAGUE = tournaments.is_a(KindName.LADDER) & col(Tournament.competition_id).is_(None)


def find(session: Session) -> Tournament | None:
    """The data folder's league, if it has one."""
    return ladders.latest(session, None, IS_LEAGUE, tournaments.IS_UNENDED)


def enter(session: Session, league: Tournament, entrant: Entrant) -> tuple[Entry, bool]:
    """The entry with these files and parameters, and whether it is new.

    A bot's versions count its files, so `owl` and `owl@depth=2` have the same number.
    """
    entries = tournaments.entries_of(session, league.id)
    for entry in entries:
        if (entry.bundle, entry.params or {}) == (entrant.bundle, entrant.params):
            return entry, False
    bot = _without_params(entrant.name)
    versions = {each.bundle: each.version for each in entries if _without_params(each.name) == bot}
    entry = Entry(
        tournament_id=league.id,
        number=len(entries),
        name=entrant.name,
        bundle=entrant.bundle,
        submission_id=None,
        params=dict(entrant.params),
        version=versions.get(entrant.bundle, len(versions) + 1),
        current=True,
    )
    session.add(entry)
    tournaments.mark_changed(league)
    return entry, True


def add_copies(session: Session, league: Tournament, last: Entry, seats: int) -> list[Entry]:
    """Copies of the `last` entry, if the league has too few for a table. They stay for good."""
    entries = tournaments.entries_of(session, league.id)
    name, at, values = last.name.partition("@")
    names = (f"{name}-{number}{at}{values}" for number in count(2))
    free = (each for each in names if each not in {entry.name for entry in entries})
    numbers = range(len(entries), len(fill_seats(entries, seats)))
    copies = [Entry.model_validate(last, update={"number": n, "name": next(free)}) for n in numbers]
    session.add_all(copies)
    return copies


def seconds_a_game(session: Session, league_id: int) -> dict[int, float]:
    """The CPU time that a game takes each entry that has played."""
    query = select(SeatReport.entry, func.sum(SeatReport.seconds) / func.sum(Sitting.deals)).where(
        SeatReport.tournament_id == league_id,
        Sitting.tournament_id == league_id,
        Sitting.number == SeatReport.sitting,
    )
    return dict(session.exec(query.group_by(col(SeatReport.entry))).all())


def _without_params(name: str) -> str:
    return name.partition("@")[0]
