"""Reading whole columns of integers into NumPy, since there may be millions of rows."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
from sqlalchemy import Integer, String, cast, func, select
from sqlmodel import Session, col

from dos_tournaments.ratings.outcomes import Ints
from dos_tournaments.store.models import Game, Sitting, Tournament

_PAGE = 50_000


def integer_columns(
    session: Session, model: type[Game | Sitting], tournament_id: int, *columns: Any
) -> Ints:
    """The numbers of a tournament's rows, ascending, and then each column. None may be null.

    The database joins a page of each column into one text. Fetching row by row is slower, and
    far slower beside a busy thread, because the driver gives up the GIL for every row.
    """
    number, in_it = col(model.number), col(model.tournament_id) == tournament_id
    texts = [func.aggregate_strings(cast(each, String), " ") for each in (number, *columns)]
    pages = [np.empty((len(texts), 0), np.int32)]
    for start in range(0, session.scalar(select(func.max(number)).where(in_it)) or 0, _PAGE):
        query = select(*texts).where(in_it, number > start, number <= start + _PAGE)
        row = session.execute(query).one()
        page = np.array([np.fromstring(text or "", np.int32, sep=" ") for text in row])
        pages.append(page[:, np.argsort(page[0])])
    return np.concatenate(pages, axis=1)


def for_each_seat(column: Any, seats: int) -> list[Any]:
    """The integers of a JSON list."""
    return [column[seat].as_integer() for seat in range(seats)]


def sitting_columns(session: Session, tournament: Tournament) -> tuple[Ints, Ints, Ints]:
    """For each sitting: the entry in each seat, its number of games, and 1 if it is played."""
    seats = for_each_seat(Sitting.seats, tournament.rules["seats"])
    played = cast(col(Sitting.played), Integer)
    columns = integer_columns(session, Sitting, tournament.id, Sitting.deals, played, *seats)
    return columns[3:].T, columns[1], columns[2]


def meetings(seats: Ints, games: Ints, entries: Sequence[int]) -> tuple[int, int]:
    """The fewest and the most games in which any two of `entries` meet.

    `seats` and `games` have a row for each sitting, in which only these entries play.
    """
    if len(entries) < 2 or not len(seats):
        return 0, 0
    size = max(entries) + 1
    ordered = np.sort(seats, axis=1).astype(np.int64)
    keys = np.concatenate([low * size + high for low, high in combinations(ordered.T, 2)])
    pairs, pair = np.unique(keys, return_inverse=True)
    met = np.bincount(pair, np.tile(games, len(keys) // len(games)))
    all_met = len(pairs) == len(entries) * (len(entries) - 1) // 2
    return int(met.min()) if all_met else 0, int(met.max())
