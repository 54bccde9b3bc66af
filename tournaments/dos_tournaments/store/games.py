"""Reading a tournament's games back."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
from sqlalchemy import select as select_columns
from sqlmodel import Session, col, func, select

from dos_referee.records.record import Forfeit, GameRecord
from dos_referee.rules.deal import Deal
from dos_referee.rules.settings import Rules
from dos_tournaments.ratings.outcomes import NO_WINNER, Outcomes
from dos_tournaments.store.database import Database
from dos_tournaments.store.models import Game, Sitting, Tournament
from dos_tournaments.store.stages import stages_of
from dos_tournaments.store.tournaments import disqualified_entries, entries_of

_PAGE = 500


@dataclass(frozen=True)
class StoredGame:
    number: int
    deal: int
    bots: list[str]
    winner: int | None
    scores: list[int]
    record: GameRecord


def outcomes(session: Session, tournament: Tournament) -> Outcomes:
    """Integer columns go straight into NumPy, since there may be millions of games."""
    columns = select_columns(
        col(Game.number),
        col(Game.sitting),
        col(Game.deal),
        func.coalesce(Game.winner, NO_WINNER),
        col(Game.forfeited),
    )
    query = columns.where(col(Game.tournament_id) == tournament.id).order_by(col(Game.number))
    rows = session.connection().execute(query.execution_options(yield_per=10_000))
    table = np.fromiter(chain.from_iterable(rows), np.int32).reshape(-1, 5)
    number, sitting, deal, winner, forfeited = table.T

    seatings = select(Sitting.seats).where(Sitting.tournament_id == tournament.id)
    seats = np.array(session.exec(seatings.order_by(col(Sitting.number))).all(), np.int32)
    names = [entry.name for entry in entries_of(session, tournament.id)]
    every = Outcomes(names, number, seats[sitting - 1], winner, deal, forfeited)
    return every.without(disqualified_entries(session, tournament.id))


def stored_games(
    database: Database, tournament: Tournament, numbers: Iterable[int] | None = None
) -> Iterator[StoredGame]:
    """All that count, or the ones named, in order. No transaction stays open between pages."""
    with database.read() as session:
        names = [entry.name for entry in entries_of(session, tournament.id)]
        dropped = disqualified_entries(session, tournament.id)
        secrets = {stage.number: stage.secret for stage in stages_of(session, tournament.id)}
    rules = Rules.of(**tournament.rules)
    wanted = None if numbers is None else sorted(numbers)
    query = (
        select(Game, Sitting)
        .where(Game.tournament_id == tournament.id, Sitting.tournament_id == tournament.id)
        .where(Sitting.number == Game.sitting)
        .order_by(col(Game.number))
    )
    last = 0
    while wanted is None or wanted:
        if wanted is None:
            page = query.where(Game.number > last).limit(_PAGE)
        else:
            page, wanted = query.where(col(Game.number).in_(wanted[:_PAGE])), wanted[_PAGE:]
        with database.read() as session:
            rows = session.exec(page).all()
        if wanted is None and not rows:
            return
        for game, sitting in rows:
            deal = Deal.of(secrets[sitting.stage], game.deal)
            forfeits = tuple(Forfeit(**forfeit) for forfeit in game.forfeits)
            record = GameRecord(rules, deal, game.moves, forfeits, tournament.rules_version)
            bots = [names[entry] for entry in sitting.seats]
            if dropped.isdisjoint(sitting.seats):
                yield StoredGame(game.number, game.deal, bots, game.winner, game.scores, record)
            last = game.number
