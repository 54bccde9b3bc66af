"""A ladder's entries, its batches, and their tallies."""

from collections import Counter
from collections.abc import Collection, Sequence
from time import time
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import ColumnElement, and_, delete
from sqlmodel import Session, col, func, select

from dos_tournaments.ratings.outcomes import NO_WINNER, Outcomes
from dos_tournaments.ratings.tallies import Tallies
from dos_tournaments.scheduling.matchmaker import Batch
from dos_tournaments.store import stages, tournaments
from dos_tournaments.store.models import (
    Entry,
    Game,
    KindName,
    SeatReport,
    Sitting,
    Stage,
    State,
    Submission,
    TallyPage,
    Team,
    Tournament,
)
from dos_tournaments.store.submissions import NOT_WITHDRAWN

_BATCHES_A_PAGE = 256


class Forfeits(NamedTuple):
    """The forfeits of one batch."""

    games: int  # That had any.
    by_entry: Counter[int]
    reasons: dict[int, str]  # One for each of these entries.


def latest(session: Session, competition_id: int | None, *conditions: Any) -> Tournament | None:
    """The competition's newest ladder, or with None, the store's."""
    return tournaments.latest(session, competition_id, *conditions, kind=KindName.LADDER)


def current_entries(session: Session, ladder_id: int) -> Sequence[Entry]:
    query = select(Entry).where(Entry.tournament_id == ladder_id, col(Entry.current))
    return session.exec(query.order_by(col(Entry.number))).all()


def current_submissions(session: Session, ladder_id: int) -> dict[int | None, int]:
    """The current entries' numbers, by their submissions."""
    query = select(Entry.submission_id, Entry.number).where(Entry.tournament_id == ladder_id)
    return dict(session.exec(query.where(col(Entry.current))).all())


def entries_by_submission(
    session: Session, ladder_id: int, submissions: Collection[int]
) -> dict[int | None, Entry]:
    named = col(Entry.submission_id).in_(submissions)
    entries = session.exec(select(Entry).where(named, Entry.tournament_id == ladder_id))
    return {entry.submission_id: entry for entry in entries}


def open_batches(session: Session, ladder_id: int) -> Sequence[Stage]:
    query = select(Stage).where(Stage.tournament_id == ladder_id, col(Stage.ended_at).is_(None))
    return sorted(session.exec(query), key=lambda stage: stage.number)


def sittings_of(session: Session, batch: Stage) -> Sequence[Sitting]:
    query = select(Sitting).where(
        Sitting.tournament_id == batch.tournament_id,
        col(Sitting.played).in_([False, True]),  # It lets the index be used.
        Sitting.stage == batch.number,
    )
    return sorted(session.exec(query), key=lambda sitting: sitting.number)


def add_batch(session: Session, ladder: Tournament, batch: Batch) -> Stage | None:
    """Stores a batch. None if the ladder has stopped, or its first entry or any bot has left."""
    query = select(Entry.number, Entry.current).outerjoin(Submission).outerjoin(Team)
    seated = Entry.tournament_id == ladder.id, col(Entry.number).in_(batch.lineup)
    present = Entry.bundle != "", ~col(Entry.disqualified), col(Team.disqualified).is_not(True)
    current = dict(session.exec(query.where(*seated, *present, NOT_WITHDRAWN)).all())
    all_there = len(current) == len(batch.lineup) and current[batch.lineup[0]]
    if ladder.state != State.RUNNING or not all_there:
        return None
    last = stages.last_stage(session, ladder.id)
    first_deal = last.first_deal + last.deals if last else 1
    return stages.insert_stage(session, ladder, batch.schedule(first_deal))


def forfeits_in(session: Session, ladder_id: int, number: int) -> Forfeits:
    sittings = sittings_of(session, session.get_one(Stage, (ladder_id, number)))
    seats = {sitting.number: sitting.seats for sitting in sittings}
    query = select(Game.sitting, Game.forfeits).where(games_in(sittings), Game.forfeited != 0)
    games = session.exec(query).all()
    every = [(seats[sitting][each["seat"]], each) for sitting, lost in games for each in lost]
    reasons = {entry: forfeit["reason"] for entry, forfeit in reversed(every)}
    return Forfeits(len(games), Counter(entry for entry, _ in every), reasons)


def end_batch(session: Session, ladder: Tournament, number: int) -> bool:
    """Counts its stored games, and opens them and its secret. False if it was abandoned."""
    batch = session.get(Stage, (ladder.id, number))
    if batch is None or batch.ended_at is not None:
        return False
    sittings = sittings_of(session, batch)
    seats = {sitting.number: sitting.seats for sitting in sittings}
    query = select(Game.sitting, Game.deal, func.coalesce(Game.winner, NO_WINNER), Game.forfeited)
    rows = np.array(session.exec(query.where(games_in(sittings))).all())
    sitting, deal, winner, forfeited = rows.T
    seated = np.array([seats[each] for each in sitting])
    games = Outcomes([], np.arange(len(rows)), seated, winner, deal, forfeited, [])
    add_tallies(session, ladder, Tallies.of_batch(batch.number, games))
    batch.ended_at = time()
    return True


def abandon_batch(session: Session, ladder: Tournament, number: int) -> None:
    """Deletes its games. Its stage and sittings stay, so that their numbers are not used again."""
    batch = session.get(Stage, (ladder.id, number))
    if batch is None or batch.ended_at is not None:
        return
    sittings = sittings_of(session, batch)
    of_the_batch = col(SeatReport.sitting).in_([sitting.number for sitting in sittings])
    session.execute(delete(Game).where(games_in(sittings)))
    session.execute(
        delete(SeatReport).where(col(SeatReport.tournament_id) == ladder.id, of_the_batch)
    )
    for sitting in sittings:
        sitting.played = True
    batch.ended_at, batch.abandoned = time(), True


def remove_entry(session: Session, ladder: Tournament, entry: Entry) -> None:
    """Takes an entry off the ladder, and abandons its batches in play."""
    entry.current = False
    for batch in open_batches(session, ladder.id):
        if entry.number in sittings_of(session, batch)[0].seats:
            abandon_batch(session, ladder, batch.number)


def tallies(session: Session, ladder: Tournament) -> Tallies:
    """The tallies of every batch that has ended, those of disqualified entries too."""
    seats = ladder.rules["seats"]
    query = select(TallyPage.tallies).where(TallyPage.tournament_id == ladder.id)
    pages = session.exec(query.order_by(col(TallyPage.number)))
    return Tallies.joined(seats, [Tallies.unpack(seats, page) for page in pages])


def add_tallies(session: Session, ladder: Tournament, new: Tallies) -> None:
    pages = new.batch // _BATCHES_A_PAGE
    for number in np.unique(pages).tolist():
        on_page = new.where(pages == number)
        if page := session.get(TallyPage, (ladder.id, number)):
            earlier = Tallies.unpack(new.seats, page.tallies)
            page.tallies = Tallies.joined(new.seats, [earlier, on_page]).pack()
        else:
            session.add(TallyPage(tournament_id=ladder.id, number=number, tallies=on_page.pack()))


def games_in(sittings: Sequence[Any]) -> ColumnElement[bool]:
    """The condition for the games of these sittings, which follow one another."""
    first, last = sittings[0], sittings[-1]
    numbers = col(Game.number).between(first.first_game, last.first_game + last.deals - 1)
    return and_(col(Game.tournament_id) == first.tournament_id, numbers)
