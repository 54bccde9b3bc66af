"""The values that a search may give to a parameter, as they are typed: wild=0:2 or style=a,b."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import floor, isfinite, log, log10

from dos_referee.bundles.params import Value, as_toml
from dos_referee.errors import UserError

_HOW = "Write a range as wild=0:2 or rate=0.001:1:log, and choices as style=bold,calm."


@dataclass(frozen=True)
class Span:
    """All numbers from `low` to `high`, or only the whole ones if both ends are ints."""

    low: float
    high: float
    log: bool = False  # Whether 1 to 10 is searched as much as 10 to 100.

    @property
    def is_whole(self) -> bool:
        return isinstance(self.low, int) and isinstance(self.high, int)

    def rounded(self, value: Value) -> Value:
        """Rounds to about a thousandth of the range. No games could tell finer steps apart."""
        if self.is_whole:
            return int(value)
        size = float(value) if self.log else self.high - self.low
        near = round(float(value), 2 - floor(log10(size))) + 0.0  # Never -0.
        return float(min(max(near, self.low), self.high))

    def position(self, value: Value) -> list[float]:
        """Places a value from 0 at one end to 1 at the other."""
        scale = log if self.log else float
        return [(scale(float(value)) - scale(self.low)) / (scale(self.high) - scale(self.low))]

    def is_near_an_end(self, value: Value) -> bool:
        return not 0.05 < self.position(value)[0] < 0.95

    def __str__(self) -> str:
        kind = "whole numbers" if self.is_whole else "numbers"
        scale = ", on a log scale" if self.log else ""
        return f"{kind} from {self.low} to {self.high}{scale}"


@dataclass(frozen=True)
class Choices:
    values: tuple[Value, ...]

    def rounded(self, value: Value) -> Value:
        return value

    def position(self, value: Value) -> list[float]:
        """Places a choice so that any two are as far apart as the ends of a span."""
        return [0.5**0.5 if value == each else 0.0 for each in self.values]

    def __str__(self) -> str:
        return " or ".join(map(as_toml, self.values))


Range = Span | Choices


def read_ranges(typed: Sequence[str], read: Callable[[str, str], Value]) -> dict[str, Range]:
    """Reads the typed ranges. `read` checks a name and value against the bot, and converts it."""
    ranges: dict[str, Range] = {}
    for text in typed:
        name, equals, values = (part.strip() for part in text.partition("="))
        if not (name and equals) or "=" in values:
            raise UserError(f"{text!r:.60} is not one parameter with its range. {_HOW}")
        if name in ranges:
            raise UserError(f"The parameter {name} is given twice. Leave one out.")
        if ":" in values:
            ranges[name] = _read_span(name, [part.strip() for part in values.split(":")], read)
            continue
        parts = [part.strip() for part in values.split(",")]
        if len(parts) < 2 or not all(parts):
            raise UserError(f"{text!r:.60} gives nothing to choose between. {_HOW}")
        choices = tuple(read(name, part) for part in parts)
        if len(set(choices)) < len(choices):
            raise UserError(f"{text!r:.60} has a choice twice. Leave one out.")
        ranges[name] = Choices(choices)
    return dict(sorted(ranges.items()))


def _read_span(name: str, parts: list[str], read: Callable[[str, str], Value]) -> Span:
    if [part.lower() for part in parts[2:]] not in ([], ["log"]):
        raise UserError(f"The range of {name} has more than two ends. {_HOW}")
    low, high = read(name, parts[0]), read(name, parts[1])
    if isinstance(low, str | bool) or isinstance(high, str | bool):
        raise UserError(f"The ends of the range of {name} are not numbers. {_HOW}")
    if low >= high:
        raise UserError(f"The range of {name} must go from a lower number to a higher one.")
    if not isfinite(high - low):
        raise UserError(f"The range of {name} is too wide. Choose nearer ends.")
    if parts[2:] and low <= 0:
        raise UserError(f"On a log scale, the range of {name} must start above 0.")
    return Span(low, high, log=bool(parts[2:]))
