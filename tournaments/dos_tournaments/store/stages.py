"""A tournament's stages, each with a secret and a schedule of its own."""

import secrets
from collections.abc import Iterable, Sequence
from itertools import islice

from sqlalchemy import ColumnElement, delete, insert, or_, text, update
from sqlmodel import Session, col, func, select

from dos_referee.rules.deal import commitment, secret_from_seed
from dos_tournaments.scheduling.schedule import Block, Schedule
from dos_tournaments.scheduling.settling import Extent
from dos_tournaments.store.columns import for_each_seat, meetings, sitting_columns
from dos_tournaments.store.models import (
    Entry,
    Game,
    SeatReport,
    Sitting,
    Stage,
    Submission,
    Team,
    Tournament,
)
from dos_tournaments.store.tournaments import IS_DISQUALIFIED

_PAGE = 500


def stages_of(session: Session, tournament_id: int) -> Sequence[Stage]:
    query = select(Stage).where(Stage.tournament_id == tournament_id)
    return session.exec(query.order_by(col(Stage.number))).all()


def commitments(session: Session, tournament_id: int) -> list[str]:
    """The hash of each stage's secret."""
    return [commitment(stage.secret) for stage in stages_of(session, tournament_id)]


def deals_in(session: Session, tournament_id: int) -> int:
    return sum(stage.deals for stage in stages_of(session, tournament_id))


def entry_count(session: Session, tournament_id: int) -> int:
    query = select(func.max(Entry.number)).where(Entry.tournament_id == tournament_id)
    last = session.exec(query).one()
    return 0 if last is None else last + 1


def extent_of(session: Session, tournament_id: int) -> Extent:
    return Extent(deals_in(session, tournament_id), last_numbers(session, tournament_id)[1])


def last_numbers(session: Session, tournament_id: int) -> tuple[int, int]:
    """The numbers of its last sitting and its last game, which are also how many it has."""
    query = select(Sitting).where(Sitting.tournament_id == tournament_id)
    last = session.exec(query.order_by(col(Sitting.number).desc()).limit(1)).first()
    return (last.number, last.first_game + last.deals - 1) if last else (0, 0)


def last_stage(session: Session, tournament_id: int) -> Stage | None:
    query = select(Stage).where(Stage.tournament_id == tournament_id)
    return session.exec(query.order_by(col(Stage.number).desc()).limit(1)).first()


def add_stage(
    session: Session, tournament: Tournament, schedule: Schedule, seed: str | None = None
) -> None:
    insert_stage(session, tournament, schedule, seed)
    many = last_numbers(session, tournament.id)[0] > _PAGE
    if many and session.get_bind().dialect.name == "postgresql":
        # Or it takes a new tournament to have one sitting, and scans them all for each game.
        session.execute(text("ANALYZE sitting"))
    skip_dropped_entries(session, tournament)
    _count_meetings(session, tournament)


def insert_stage(
    session: Session, tournament: Tournament, schedule: Schedule, seed: str | None = None
) -> Stage:
    """Stores a stage with its sittings. Its secret is random, or follows from the `seed`."""
    last = last_stage(session, tournament.id)
    number = last.number + 1 if last else 1
    secret = secrets.token_bytes(32)
    if seed is not None:
        secret = secret_from_seed(seed + (f"/{number}" if number > 1 else ""))
    stage = Stage(
        tournament_id=tournament.id,
        number=number,
        secret=secret,
        first_deal=schedule.first_deal,
        deals=schedule.deals,
        contenders=schedule.contenders,
    )
    session.add(stage)
    insert_sittings(session, tournament, number, schedule.blocks)
    return stage


def insert_sittings(
    session: Session, tournament: Tournament, stage: int, blocks: Iterable[Block]
) -> None:
    """Adds sittings to a stage, whose secret must still be closed."""

    sittings, games = last_numbers(session, tournament.id)
    blocks = iter(blocks)
    while page := list(islice(blocks, _PAGE)):
        rows = []
        for block in page:
            sittings += 1
            place = {"tournament_id": tournament.id, "number": sittings, "stage": stage}
            rows.append(place | vars(block) | {"first_game": games + 1, "played": False})
            games += block.deals
        session.execute(insert(Sitting), rows)


def skip_dropped_entries(session: Session, tournament: Tournament) -> None:
    """The sittings of disqualified and erased entries count as played, but get no games.

    They stay in the schedule, which an audit checks.
    """
    if dropped := _dropped_entries(session, tournament):
        unplayed = _seating(tournament, dropped), ~col(Sitting.played)
        session.execute(update(Sitting).where(*unplayed).values(played=True))


def stages_skipped(session: Session, tournament: Tournament, entry: int) -> set[int]:
    """The stages in which some of the entry's sittings were skipped."""
    return set(session.exec(select(Sitting.stage).where(_skipped(tournament, entry)).distinct()))


def unskip(session: Session, tournament: Tournament, entry: int) -> None:
    """Gives an entry its skipped sittings back. Their stages' secrets must still be closed."""
    session.execute(update(Sitting).where(_skipped(tournament, entry)).values(played=False))
    skip_dropped_entries(session, tournament)  # It may have sat with another dropped entry.


def _dropped_entries(session: Session, tournament: Tournament) -> Sequence[int]:
    query = select(Entry.number).outerjoin(Submission).outerjoin(Team)
    dropped = IS_DISQUALIFIED | (col(Entry.bundle) == "")
    return session.exec(query.where(Entry.tournament_id == tournament.id, dropped)).all()


def _seating(tournament: Tournament, entries: Sequence[int]) -> ColumnElement[bool]:
    seats = for_each_seat(Sitting.seats, tournament.rules["seats"])
    in_tournament = col(Sitting.tournament_id) == tournament.id
    return in_tournament & or_(*(seat.in_(entries) for seat in seats))


def _skipped(tournament: Tournament, entry: int) -> ColumnElement[bool]:
    first_game = select(Game.number).where(
        Game.tournament_id == Sitting.tournament_id, Game.number == Sitting.first_game
    )
    return _seating(tournament, [entry]) & col(Sitting.played) & ~first_game.exists()


def _count_meetings(session: Session, tournament: Tournament) -> None:
    """Stores how often two entries meet, so that a description need not read every sitting."""
    entries = entry_count(session, tournament.id)
    seats, games, _ = sitting_columns(session, tournament)
    tournament.fewest_meetings, tournament.most_meetings = meetings(seats, games, range(entries))


def drop_unfinished_stage(session: Session, tournament: Tournament) -> None:
    stage = stages_of(session, tournament.id)[-1]
    in_it = (col(Sitting.tournament_id) == tournament.id, col(Sitting.stage) == stage.number)
    if session.exec(select(Sitting).where(*in_it, ~col(Sitting.played))).first() is None:
        return
    _drop_deals_from(session, tournament, stage.first_deal)
    session.delete(stage)


def cut_first_stage(session: Session, tournament: Tournament) -> bool:
    """Drops its deals from the first block that is incomplete. False if nothing was dropped.

    The first block always stays, or there would be no result.
    """
    stage = stages_of(session, tournament.id)[0]
    first_deals = select(func.min(Sitting.first_deal)).where(
        Sitting.tournament_id == tournament.id, Sitting.stage == stage.number
    )
    incomplete = session.exec(first_deals.where(~col(Sitting.played))).one()
    second = session.exec(first_deals.where(Sitting.first_deal > stage.first_deal)).one()
    if incomplete is None or second is None:
        return False
    first_dropped = max(incomplete, second)
    _drop_deals_from(session, tournament, first_dropped)
    stage.planned_deals, stage.deals = stage.deals, first_dropped - stage.first_deal
    return True


def _drop_deals_from(session: Session, tournament: Tournament, first_deal: int) -> None:
    later = col(Sitting.tournament_id) == tournament.id, col(Sitting.first_deal) >= first_deal
    numbers = select(Sitting.number).where(*later)
    for model in (Game, SeatReport):
        in_tournament = col(model.tournament_id) == tournament.id
        session.execute(delete(model).where(in_tournament, col(model.sitting).in_(numbers)))
    session.execute(delete(Sitting).where(*later))
    _count_meetings(session, tournament)
