"""A bot's banks of time. It is told what was spent, and reads no clock itself."""

from typing import Final

from dos_referee import verdicts
from dos_referee.limits import Limits

IDLE_SHARE: Final = 2  # With the working time, a game can take three times what the clock allows.
_LONGEST_TOLD_MS: Final = 2.0**31 - 1


class Clock:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._bank: float = limits.bank_ms / 1000
        self._increment: float = limits.increment_ms / 1000
        self.charged_until = 0.0  # The last reading that `charge` was given.
        self.starting = True
        self.spent = 0.0  # Since its last answer.
        self._decisions = 0
        self.left = self._idle_left = limits.startup_ms / 1000

    def add_decisions(self, count: int) -> None:
        self._decisions = count
        added = count * self._increment
        self.left += added
        self._idle_left += IDLE_SHARE * added

    def charge(self, reading: float, idle: float = 0.0) -> None:
        """Spends the time since the last reading of the bot's meter."""
        working, self.charged_until = reading - self.charged_until, reading
        self.spend(working, idle)

    def charge_if_in_time(self, reading: float) -> bool:
        """Like `charge`, but where that would raise, it changes nothing and gives False."""
        if reading - self.charged_until > self.left or self._idle_left < 0:
            return False
        self.charge(reading)
        return True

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
        return int(min(max(self.left * 1000, 0.0), _LONGEST_TOLD_MS))

    def timeout(self) -> verdicts.BotFault:
        if self.starting:
            return verdicts.slow_start(self._limits)
        bank = self.left + self.spent
        return verdicts.out_of_time(self._limits, self._decisions, self.spent, bank)

    def answered(self) -> None:
        self.spent = 0.0
        bank = self._bank
        if self.starting:
            self.starting = False
            self.left, self._idle_left = bank, IDLE_SHARE * bank
        else:
            self.left = min(self.left, bank)
            self._idle_left = min(self._idle_left, IDLE_SHARE * bank)
