"""Results in words, for the terminal and the site."""

from math import inf

from dos_proto.v1.results_pb2 import Tournament
from dos_proto.v1.standings_pb2 import Standing, Standings
from dos_tournaments.ratings import LONGEST_MARGIN
from dos_tournaments.wording.counts import counted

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


def played_by_contenders(tournament: Tournament) -> str:
    """A sentence on the stages that only the contenders played. It is empty if there are none."""
    stages = [stage for stage in tournament.stages if stage.contenders]
    if not stages:
        return ""
    deals = sum(stage.deals for stage in stages)
    return (
        f"Only the contenders for the first places played {deals:,} of the {tournament.deals:,} "
        f"deals. In the end there were {len(stages[-1].contenders)} of them."
    )


def cut_short(tournament: Tournament) -> str:
    """A sentence that says that the time budget ran out. It is empty if it did not."""
    if not (tournament.stages and tournament.stages[0].planned_deals):
        return ""
    first = tournament.stages[0]
    return f"Its time ran out after {first.deals:,} of the {first.planned_deals:,} deals planned."


def more_deals(standings: Standings) -> str:
    """What the next place would take to settle."""
    deals = counted(standings.more_deals, "more deal")
    has_contenders = any(stage.contenders for stage in standings.tournament.stages)
    return f"{deals} among the contenders" if has_contenders else deals
