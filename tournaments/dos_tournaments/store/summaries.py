"""What the stored columns say of a tournament, without replaying a game or reading a log."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np
from sqlalchemy import select as select_columns
from sqlmodel import Session, col, func, select

from dos_tournaments.ratings.outcomes import Ints
from dos_tournaments.store.columns import for_each_seat, integer_columns
from dos_tournaments.store.models import Game, SeatReport, Sitting, Tournament
from dos_tournaments.store.tournaments import disqualified_entries


@dataclass(frozen=True)
class Drama:
    """What makes games worth watching. Each array has a row for each game."""

    margin: Ints  # Between the two best scores.
    comeback: Ints
    length: Ints  # Of its packed moves.


@dataclass
class Conduct:
    """One bot's totals."""

    decisions: int = 0
    seconds: float = 0.0
    peak_memory_kib: int = 0
    style: Counter[str] = field(default_factory=Counter)
    forfeits: Counter[tuple[str, str]] = field(default_factory=Counter)  # By verdict and reason.
    example: dict[tuple[str, str], int] = field(default_factory=dict)  # The first game of each.


def drama(session: Session, tournament: Tournament, numbers: Ints) -> Drama:
    """Reads how close and how long these games were. Their numbers ascend."""
    scores = for_each_seat(Game.scores, tournament.rules["seats"])
    columns = (Game.comeback, func.length(Game.moves), *scores)
    values = integer_columns(session, Game, tournament.id, *columns)
    values = values[1:, np.searchsorted(values[0], numbers)]
    ranked = np.sort(values[2:], axis=0)
    return Drama(ranked[-1] - ranked[-2], values[0], values[1])


def conduct(session: Session, tournament: Tournament) -> dict[int, Conduct]:
    """Sums up each entry's time, habits and forfeits, over the sittings that count."""
    dropped = disqualified_entries(session, tournament.id)
    sittings = select(Sitting.number, Sitting.seats).where(Sitting.tournament_id == tournament.id)
    seated = {n: seats for n, seats in session.exec(sittings) if dropped.isdisjoint(seats)}
    totals: dict[int, Conduct] = defaultdict(Conduct)

    reports = select_columns(
        col(SeatReport.sitting),
        col(SeatReport.entry),
        col(SeatReport.decisions),
        col(SeatReport.seconds),
        col(SeatReport.peak_memory_kib),
        col(SeatReport.style),
    ).where(col(SeatReport.tournament_id) == tournament.id)
    in_order = reports.order_by(col(SeatReport.sitting), col(SeatReport.entry))
    for sitting, entry, decisions, seconds, memory, style in session.execute(in_order):
        if sitting in seated:
            total = totals[entry]
            total.decisions += decisions
            total.seconds += seconds
            total.peak_memory_kib = max(total.peak_memory_kib, memory)
            total.style.update(style)

    lost = select(Game.number, Game.sitting, Game.forfeits).where(
        Game.tournament_id == tournament.id, Game.forfeited != 0
    )
    for number, sitting, forfeits in session.exec(lost.order_by(col(Game.number))):
        for forfeit in forfeits if sitting in seated else []:
            total = totals[seated[sitting][forfeit["seat"]]]
            cause = forfeit["verdict"], forfeit["reason"]
            total.forfeits[cause] += 1
            total.example.setdefault(cause, number)
    return totals
