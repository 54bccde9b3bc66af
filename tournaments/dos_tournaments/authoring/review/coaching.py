"""Asking a coach, in any language, what it would have played in some games."""

from collections.abc import Callable, Sequence

import trio

from dos_referee.errors import ungrouped
from dos_referee.limits import Limits
from dos_referee.seats.seat import Connect
from dos_sdk import Move
from dos_tournaments.authoring.debug import PastDecision, PastSeat
from dos_tournaments.authoring.refeeding import refeed

_GAMES_A_PROCESS = 5


class CoachFailed(Exception):
    def __init__(self, reason: str, log: str) -> None:
        self.reason, self.log = reason, log


class Advice(dict[int, Move]):
    """The coach's move at each step of one game."""

    def add(self, decision: PastDecision, move: Move, _: str) -> None:
        self[decision.step] = move


async def ask_coach(
    games: Sequence[PastSeat],
    coach: Connect,
    limits: Limits,
    cores: int,
    on_games: Callable[[int], object],
) -> list[Advice]:
    """Gives the coach each seat's messages, so that it knows what the seat knew and no more."""
    advice = [Advice() for _ in games]
    jobs = [(past, moves.add) for past, moves in zip(games, advice, strict=True)]
    parts = (jobs[n : n + _GAMES_A_PROCESS] for n in range(0, len(jobs), _GAMES_A_PROCESS))

    async def keep_asking() -> None:
        for part in parts:
            fault, log = await refeed(part, coach, limits)
            if fault:
                raise CoachFailed(fault.reason, log)
            on_games(len(part))

    with ungrouped(CoachFailed):
        async with trio.open_nursery() as askers:
            for _ in range(cores):
                askers.start_soon(keep_asking)
    return advice
