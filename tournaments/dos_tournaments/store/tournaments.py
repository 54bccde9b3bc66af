"""Creating a tournament, handing out its sittings, and storing what comes back."""

import hashlib
import json
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from time import time
from typing import Any

from sqlalchemy import insert
from sqlmodel import Session, col, func, select

from dos_referee import sitting as referee
from dos_referee.limits import KIB, Limits
from dos_referee.rules.deal import RULES_VERSION, Deal
from dos_referee.rules.settings import Rules
from dos_tournaments.entrants import Entrant
from dos_tournaments.errors import Expired
from dos_tournaments.schedule import Shape
from dos_tournaments.store.database import Database
from dos_tournaments.store.models import (
    UNENDED,
    Entry,
    Game,
    SeatReport,
    Sitting,
    State,
    Submission,
    Team,
    Tournament,
)
from dos_tournaments.store.stages import add_stage, stages_of

_PAGE = 500


@dataclass(frozen=True)
class Plan:
    """All that decides a tournament's games, apart from an unseeded secret."""

    entrants: tuple[Entrant, ...]
    rules: Rules
    limits: Limits
    deals: int
    seed: str | None = None
    sandboxed: bool = True
    packages: tuple[str, ...] | None = None
    max_games: int = 0
    goal: tuple[int, int] = (0, 0)  # Places and the most deals, so that another is not resumed.

    @property
    def shape(self) -> Shape:
        return Shape.of(len(self.entrants), self.rules.seats, self.deals, self.max_games)

    @property
    def in_order(self) -> list[Entrant]:
        return sorted(self.entrants, key=lambda entrant: entrant.name)

    @property
    def fingerprint(self) -> str:
        entries = [(entrant.name, entrant.bundle) for entrant in self.in_order]
        whole = asdict(self) | {"entrants": entries}
        return hashlib.sha256(json.dumps(whole, sort_keys=True).encode()).hexdigest()


def create(session: Session, plan: Plan, competition_id: int | None = None) -> Tournament:
    tournament = Tournament(
        competition_id=competition_id,
        rules=asdict(plan.rules),
        rules_version=RULES_VERSION,
        limits=asdict(plan.limits),
        packages=None if plan.packages is None else list(plan.packages),
        seed=plan.seed,
        groups=plan.shape.groups,
        fingerprint=plan.fingerprint,
    )
    session.add(tournament)
    session.flush()
    for number, entrant in enumerate(plan.in_order):
        session.add(Entry(tournament_id=tournament.id, number=number, **asdict(entrant)))
    add_stage(session, tournament, plan.deals)
    return tournament


def resume_or_create(session: Session, plan: Plan) -> tuple[Tournament, bool]:
    """A tournament outside any competition, and whether it was begun before."""
    unfinished = session.exec(
        select(Tournament).where(
            Tournament.fingerprint == plan.fingerprint,
            col(Tournament.competition_id).is_(None),
            col(Tournament.state).in_(UNENDED),
        )
    ).first()
    tournament = unfinished or create(session, plan)
    tournament.state, tournament.reason = State.RUNNING, ""
    return tournament, unfinished is not None


def entries_of(session: Session, tournament_id: int) -> Sequence[Entry]:
    query = select(Entry).where(Entry.tournament_id == tournament_id)
    return session.exec(query.order_by(col(Entry.number))).all()


def names_in(session: Session, tournament_id: int) -> Sequence[str]:
    query = select(Entry.name).where(Entry.tournament_id == tournament_id)
    return session.exec(query.order_by(col(Entry.number))).all()


def disqualified_entries(session: Session, tournament_id: int) -> frozenset[int]:
    query = select(Entry.number).outerjoin(Submission).outerjoin(Team)
    either = col(Entry.disqualified) | col(Team.disqualified)
    return frozenset(session.exec(query.where(Entry.tournament_id == tournament_id, either)))


def check_not_expired(session: Session, tournament_id: int) -> None:
    """It is marked before its rows go, so a check after reading them shows that none had."""
    if session.exec(select(Tournament.expired).where(Tournament.id == tournament_id)).one():
        raise Expired(tournament_id)


def latest(session: Session, competition_id: int, *conditions: Any) -> Tournament | None:
    query = select(Tournament).where(Tournament.competition_id == competition_id, *conditions)
    return session.exec(query.order_by(col(Tournament.id).desc()).limit(1)).first()


def games_scheduled(session: Session, tournament_id: int, played_only: bool = False) -> int:
    query = select(func.sum(Sitting.deals)).where(Sitting.tournament_id == tournament_id)
    return int(session.exec(query.where(Sitting.played) if played_only else query).one() or 0)


def unplayed_games(session: Session, tournament_id: int) -> dict[int, int]:
    """By stage, for those that have any."""
    query = select(Sitting.stage, func.sum(Sitting.deals)).group_by(col(Sitting.stage))
    rows = session.exec(query.where(Sitting.tournament_id == tournament_id, ~col(Sitting.played)))
    return {stage: int(games) for stage, games in rows}


def unplayed_sittings(
    database: Database, tournament_id: int
) -> Iterator[tuple[int, referee.Sitting]]:
    """Each with its number. They are read a page at a time."""
    with database.read() as session:
        tournament = session.get_one(Tournament, tournament_id)
        bundles = [entry.bundle for entry in entries_of(session, tournament_id)]
        stages = {stage.number: stage for stage in stages_of(session, tournament_id)}
    rules, limits = Rules.of(**tournament.rules), Limits(**tournament.limits)
    query = select(Sitting).where(Sitting.tournament_id == tournament_id, ~col(Sitting.played))
    packages = None if tournament.packages is None else tuple(tournament.packages)
    last = 0
    while True:
        with database.read() as session:
            page = query.where(Sitting.number > last).order_by(col(Sitting.number)).limit(_PAGE)
            rows = session.exec(page).all()
        if not rows:
            return
        for row in rows:
            numbers = range(row.first_deal, row.first_deal + row.deals)
            deals = tuple(Deal.of(stages[row.stage].secret, number) for number in numbers)
            seats = tuple(bundles[entry] for entry in row.seats)
            yield row.number, referee.Sitting(rules, limits, seats, deals, packages)
        last = rows[-1].number


def save_sitting(
    database: Database, tournament_id: int, number: int, result: referee.SittingResult
) -> None:
    """In one transaction, and only once."""
    with database.write() as session:
        sitting = session.get(Sitting, (tournament_id, number))
        if sitting is None or sitting.played:  # Its stage may have been cancelled.
            return
        sitting.played = True
        place = {"tournament_id": tournament_id, "sitting": number}
        games = [
            {
                **place,
                "number": sitting.first_game + offset,
                "deal": sitting.first_deal + offset,
                "winner": game.winner,
                "forfeited": sum(1 << forfeit.seat for forfeit in game.record.forfeits),
                "comeback": game.comeback,
                "scores": game.scores,
                "forfeits": [asdict(forfeit) for forfeit in game.record.forfeits],
                "moves": game.record.moves,
            }
            for offset, game in enumerate(result.games)
        ]
        session.execute(insert(Game), games)
        for entry, report in zip(sitting.seats, result.seats, strict=True):
            session.add(
                SeatReport(
                    **place,
                    entry=entry,
                    decisions=report.decisions,
                    seconds=report.seconds,
                    peak_memory_kib=report.peak_memory // KIB,
                    style=report.style,
                    log=zlib.compress(report.log.encode()) if report.log else None,
                )
            )


def stop_running(database: Database, tournament_id: int, state: State, reason: str = "") -> None:
    with database.write() as session:
        tournament = session.get_one(Tournament, tournament_id)
        if tournament.state == State.RUNNING:
            tournament.state, tournament.reason = state, reason
            if state is State.FINISHED:
                tournament.finished_at = time()
