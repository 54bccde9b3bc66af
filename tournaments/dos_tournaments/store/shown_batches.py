"""What a ladder has played, read a little at a time, since there may be millions of games."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Row, or_, select
from sqlmodel import Session, col

from dos_tournaments.store import ladders, stages
from dos_tournaments.store.models import Entry, Game, Sitting, Stage, Submission, Tournament

_PAGE = 500


class Version(NamedTuple):
    entry: int
    name: str
    version: int
    bundle: str
    team: int | None  # None once it has been erased.


class EndedBatch(NamedTuple):
    stage: Stage
    games: list[Any]  # Each is a number, the seats' entries, winner, scores, forfeits and moves.


def versions_of(session: Session, ladder_id: int, only_current: bool = False) -> list[Version]:
    """In the order of their entries."""
    columns = (Entry.number, Entry.name, Entry.version, Entry.bundle, Submission.team_id)
    query = select(*map(col, columns)).outerjoin_from(Entry, Submission)
    query = query.where(col(Entry.tournament_id) == ladder_id).order_by(col(Entry.number))
    if only_current:
        query = query.where(col(Entry.current))
    return list(map(Version._make, session.connection().execute(query)))


def ended_batches(session: Session, ladder: Tournament, numbers: range) -> Iterator[EndedBatch]:
    """Those that have not expired, with the games of disqualified entries too."""
    query = select(Stage).where(
        col(Stage.tournament_id) == ladder.id,
        col(Stage.number).between(numbers[0], numbers[-1]),
        *ladders.is_open(ladder),
    )
    stages = session.scalars(query.order_by(col(Stage.number))).all()
    sittings = _sittings_in(session, ladder.id, [stage.number for stage in stages])
    columns = (Game.number, Sitting.seats, Game.winner, Game.scores, Game.forfeits, Game.moves)
    games = (
        select(*map(col, columns))
        .where(col(Game.tournament_id) == ladder.id, col(Sitting.tournament_id) == ladder.id)
        .where(col(Sitting.number) == Game.sitting)
        .order_by(col(Game.number))
    )
    for stage in stages:
        its = games.where(_among(sittings[stage.number]))
        yield EndedBatch(stage, list(session.connection().execute(its)))


def first_deals(session: Session, ladder_id: int, batches: Collection[int]) -> dict[int, list[int]]:
    """For each batch, the numbers of the games on its first deal."""
    found = _sittings_in(session, ladder_id, batches)
    return {batch: [each.first_game for each in sittings] for batch, sittings in found.items()}


def games_before(session: Session, ladder_id: int, batch: int) -> int:
    """How many games have numbers before this batch's. It may be still to come."""
    found = session.get(Stage, (ladder_id, batch))
    if found is None:
        return stages.last_numbers(session, ladder_id)[1]
    return ladders.sittings_of(session, found)[0].first_game - 1


def forfeited_games(
    session: Session, ladder_id: int, entry: int, batches: Collection[int], most: int
) -> list[int]:
    """The numbers of the first few games that the entry forfeited in each of these batches."""
    found: list[int] = []
    for sittings in _sittings_in(session, ladder_id, batches).values():
        seat = {each.number: each.seats.index(entry) for each in sittings}
        query = select(col(Game.number), col(Game.sitting), col(Game.forfeited)).where(
            col(Game.tournament_id) == ladder_id, _among(sittings), col(Game.forfeited) != 0
        )
        rows = session.execute(query.order_by(col(Game.number)))
        found += [game for game, sitting, bits in rows if bits >> seat[sitting] & 1][:most]
    return found


def games_by_result(
    session: Session, ladder_id: int, entry: int, batches: Collection[int]
) -> dict[str, list[int]]:
    """The numbers of the games that the entry forfeited, lost and won in these batches."""
    found: dict[str, list[int]] = {"forfeited": [], "lost": [], "won": []}
    if played := _sittings_in(session, ladder_id, batches).values():
        seat = {each.number: each.seats.index(entry) for sittings in played for each in sittings}
        query = select(col(Game.number), col(Game.sitting), col(Game.winner), col(Game.forfeited))
        # With the ladder named in each term, each is a short read of the primary key.
        ours = col(Game.tournament_id) == ladder_id
        query = query.where(or_(*(ours & _among(sittings) for sittings in played)))
        for game, sitting, winner, bits in session.connection().execute(query):
            result = "won" if winner == seat[sitting] else "lost"
            found["forfeited" if bits >> seat[sitting] & 1 else result].append(game)
    return found


def biggest_comebacks(
    session: Session, ladder_id: int, batches: Sequence[int]
) -> list[tuple[int, int]]:
    """A game of each batch, with how far behind its winner was. Forfeited games are left out."""
    sittings, found = _sittings_in(session, ladder_id, batches), []
    query = select(col(Game.number), col(Game.comeback)).order_by(col(Game.comeback).desc())
    query = query.where(col(Game.tournament_id) == ladder_id, col(Game.forfeited) == 0)
    for batch in batches:
        its = query.where(_among(sittings[batch])).order_by(col(Game.number)).limit(1)
        found += [(game, behind) for game, behind in session.execute(its)]
    return found


def _among(sittings: Sequence[Row[Any]]) -> Any:
    first, last = sittings[0], sittings[-1]
    return col(Game.number).between(first.first_game, last.first_game + last.deals - 1)


def _sittings_in(
    session: Session, ladder_id: int, batches: Collection[int]
) -> dict[int, list[Row[Any]]]:
    """Of batches that have ended."""
    columns = (Sitting.number, Sitting.stage, Sitting.seats, Sitting.first_game, Sitting.deals)
    query = select(*map(col, columns)).where(
        col(Sitting.tournament_id) == ladder_id,
        col(Sitting.played).in_([True]),  # It lets the index be used.
    )
    found, wanted = defaultdict(list), sorted(batches)
    for start in range(0, len(wanted), _PAGE):
        named = query.where(col(Sitting.stage).in_(wanted[start : start + _PAGE]))
        for row in sorted(session.execute(named), key=lambda row: row.number):
            found[row.stage].append(row)
    return found
