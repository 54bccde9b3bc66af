"""A bot's banks of time. It is told what was spent, and reads no clock itself."""

from typing import Final

from dos_referee import verdicts
from dos_referee.limits import Limits

IDLE_SHARE: Final = 2  # With the working time, a game can take three times what the clock allows.


class Clock:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self.starting = True
        self.spent = 0.0  # Since its last answer.
        self._decisions = 0
        self.left = self._idle_left = limits.startup_ms / 1000

    def add_decisions(self, count: int) -> None:
        self._decisions = count
        added = count * self._limits.increment_ms / 1000
        self.left += added
        self._idle_left += IDLE_SHARE * added

    def spend(self, working: float, idle: float = 0.0) -> None:
        """Takes time from the banks. Raises BotFault when one is empty."""
        self.left -= working
        self.spent += working
        self._idle_left -= idle
        if self.left < 0:
            raise self.timeout()
        if self._idle_left < 0:
            raise verdicts.idle(self.starting)

    def left_ms(self) -> int:
        """The time left, as a request tells it."""
        return min(max(int(self.left * 1000), 0), 2**31 - 1)

    def timeout(self) -> verdicts.BotFault:
        if self.starting:
            return verdicts.slow_start(self._limits)
        bank = self.left + self.spent
        return verdicts.out_of_time(self._limits, self._decisions, self.spent, bank)

    def answered(self) -> None:
        self.spent = 0.0
        bank = self._limits.bank_ms / 1000
        if self.starting:
            self.starting = False
            self.left, self._idle_left = bank, IDLE_SHARE * bank
        else:
            self.left = min(self.left, bank)
            self._idle_left = min(self._idle_left, IDLE_SHARE * bank)
