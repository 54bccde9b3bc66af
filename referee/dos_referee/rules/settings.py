"""Which game is being played."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Final

SEAT_COUNTS: Final = (2, 3, 4)
MAX_TARGET: Final = 100_000
HOUSE_RULE_WORDS: Final = {
    "wild_dos_on_anything": "a Wild DOS may be played alone on any card",
    "reverse_skips_with_two": "with two players, a Reverse also acts as a Skip",
}
HOUSE_RULES: Final = tuple(HOUSE_RULE_WORDS)


class Edition(StrEnum):
    FIRST = "first"
    SECOND = "second"


USUAL_TARGET: Final = {Edition.FIRST: 200, Edition.SECOND: 500}


@dataclass(frozen=True)
class Rules:
    """The edition, the number of seats, the score that wins, and the house rules in force."""

    edition: Edition
    seats: int
    target: int
    options: tuple[str, ...]

    @staticmethod
    def of(
        edition: str = "first",
        seats: int = 2,
        target: int | None = None,
        options: tuple[str, ...] | list[str] = (),
    ) -> "Rules":
        """Makes rules, and checks them. The target defaults to the edition's own."""
        if edition not in tuple(Edition):
            raise ValueError(f"There is no edition {edition!r}. Choose first or second.")
        if seats not in SEAT_COUNTS:
            raise ValueError(f"DOS is played with 2, 3 or 4 seats, not {seats}.")
        if target is None:
            target = USUAL_TARGET[Edition(edition)]
        if not 1 <= target <= MAX_TARGET or target % 1:
            raise ValueError(f"The target must be from 1 to {MAX_TARGET:,}, not {target}.")
        for option in options:
            if option not in HOUSE_RULES:
                choices = " or ".join(HOUSE_RULES)
                raise ValueError(f"There is no house rule {option!r}. Choose {choices}.")
            if edition == Edition.FIRST:
                raise ValueError(f"The house rule {option} needs the second edition.")
        in_order = tuple(option for option in HOUSE_RULES if option in options)
        return Rules(Edition(edition), seats, int(target), in_order)  # JSON may have 200.0.

    def __str__(self) -> str:
        goal = "single rounds" if self.target == 1 else f"games to {self.target}"
        return ", ".join([f"{self.edition} edition", f"{self.seats} seats", goal, *self.options])
