"""Results in words, for the terminal and the site."""

from math import inf

from dos_proto.v1.results_pb2 import Tournament
from dos_proto.v1.standings_pb2 import Standing, Standings
from dos_tournaments.ratings import LONGEST_MARGIN

_NO_BOUND = LONGEST_MARGIN - 0.1  # The published figures are rounded.


def margins(line: Standing) -> tuple[float, float]:
    """How far the interval reaches down and up. It is `inf` where the games set no bound."""
    below, above = line.elo - line.low, line.high - line.elo
    return below if below < _NO_BOUND else inf, above if above < _NO_BOUND else inf


def interval_in_words(line: Standing) -> str:
    """The interval, such as "1480 to 1530". An end that has no bound is left out."""
    has_low, has_high = (margin < inf for margin in margins(line))
    if has_low:
        return f"{line.low:.0f} to {line.high:.0f}" if has_high else f"at least {line.low:.0f}"
    return f"at most {line.high:.0f}" if has_high else "too early to tell"


def played_by_contenders(about: Tournament) -> str:
    """A sentence on the stages that only the contenders played. It is empty if there are none."""
    theirs = [stage for stage in about.stages if stage.contenders]
    if not theirs:
        return ""
    deals = sum(stage.deals for stage in theirs)
    return (
        f"Only the contenders for the first places played {deals:,} of the {about.deals:,} deals. "
        f"In the end there were {len(theirs[-1].contenders)} of them."
    )


def cut_short(about: Tournament) -> str:
    """A sentence that says that the time budget ran out. It is empty if it did not."""
    if not (about.stages and about.stages[0].planned_deals):
        return ""
    first = about.stages[0]
    return f"Its time ran out after {first.deals:,} of the {first.planned_deals:,} deals planned."


def more_deals(standings: Standings) -> str:
    """What the next place would take to settle."""
    count, among = (
        standings.more_deals,
        any(each.contenders for each in standings.tournament.stages),
    )
    return f"{count:,} more deal{'s' * (count > 1)}{' among the contenders' * among}"
