"""What a seat used and printed, over all its processes in a sitting."""

from dataclasses import dataclass

from dos_referee.seats.notes import Note


@dataclass(frozen=True)
class SeatReport:
    log: str
    decisions: int
    seconds: float
    slowest_startup: float
    slowest_answer: float
    peak_memory: int  # 0 without a sandbox.
    style: dict[str, int]
    wall_seconds: float = 0.0  # How long the referee waited for its answers, without start-up.
    tables: int = 1  # How many games it may play at once, until its first fault.
    notes: tuple[Note, ...] = ()
