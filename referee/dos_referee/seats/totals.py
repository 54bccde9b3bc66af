"""A seat's running totals, from which its report is made when the sitting ends."""

from collections.abc import Mapping

from dos_referee.sandbox.log import BoundedLog
from dos_referee.seats.notes import Note
from dos_referee.seats.report import SeatReport


class SeatTotals:
    def __init__(self, log: BoundedLog) -> None:
        self.log = log
        self.decisions = 0
        self.seconds = 0.0
        self.slowest_startup = 0.0
        self.slowest_answer = 0.0
        self.peak_memory = 0
        self.wall_seconds = 0.0
        self.tables = 1

    def add_answer(self, seconds: float) -> None:
        self.seconds += seconds
        if seconds > self.slowest_answer:
            self.slowest_answer = seconds

    def report(self, style: Mapping[str, int], notes: tuple[Note, ...]) -> SeatReport:
        times = (self.seconds, self.slowest_startup, self.slowest_answer)
        return SeatReport(
            self.log.text(),
            self.decisions,
            *times,
            self.peak_memory,
            dict(style),
            self.wall_seconds,
            self.tables,
            notes,
        )
