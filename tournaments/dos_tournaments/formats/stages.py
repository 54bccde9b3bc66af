"""A tournament's stages in words, for the terminal and the site."""

from dos_proto.v1.results_pb2 import Tournament
from dos_proto.v1.standings_pb2 import Standings


def played_by_contenders(about: Tournament) -> str:
    """Empty if all the bots played every stage."""
    theirs = [stage for stage in about.stages if stage.contenders]
    if not theirs:
        return ""
    deals = sum(stage.deals for stage in theirs)
    return (
        f"Only the contenders for the first places played {deals:,} of the {about.deals:,} deals. "
        f"In the end there were {len(theirs[-1].contenders)} of them."
    )


def cut_short(about: Tournament) -> str:
    """Empty unless the time budget ran out."""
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
