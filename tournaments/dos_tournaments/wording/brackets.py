"""A knock-out in words, for the terminal and the site."""

from typing import NamedTuple

from dos_proto.v1 import results_pb2
from dos_proto.v1.results_pb2 import Bracket, Match
from dos_tournaments.wording.counts import counted

REMOVED = "(removed)"
METHOD = (
    "A match plays each deal from both seats, until one side is shown better or its deals run "
    "out. Equal bots are wrongly told apart in at most 1 match in 20."
)
_FROM_THE_END = ["Final", "Semi-finals", "Quarter-finals"]


def side(bracket: Bracket, entry: int) -> str:
    return bracket.seeds[entry] or REMOVED


def round_name(bracket: Bracket, match: Match) -> str:
    if match.for_third_place:
        return "Third place"
    later = bracket.matches[-1].round - match.round
    return _FROM_THE_END[later] if later < len(_FROM_THE_END) else f"Round of {2 ** (later + 1)}"


class Ending(NamedTuple):
    in_full: str
    in_brief: str  # For a projector.


def ending(bracket: Bracket, match: Match) -> Ending:
    """How a match ended, without the names. It says whether that proves anything."""
    deals = counted(match.deals, "deal")
    if match.ending == results_pb2.MATCH_ENDING_BYE:
        return Ending("A bye.", "A bye")
    if match.ending == results_pb2.MATCH_ENDING_WALKOVER:
        return Ending("A walkover: the other team was removed.", "A walkover")
    if not match.ending:
        return Ending(f"Undecided after {deals}." if match.deals else "Still to be played.", "")
    if not all(bracket.seeds[entry] for entry in match.entries):
        return Ending("A team has been removed since, so its games are not shown.", "")
    if match.ending == results_pb2.MATCH_ENDING_SHOWN_BETTER:
        return Ending(f"Shown better, after {deals}.", "Shown better")
    if match.wins[0] == match.wins[1]:
        return Ending(f"Level when its {deals} ran out. The better seed goes on.", "Level: by seed")
    return Ending(f"Ahead when its {deals} ran out, but not shown better.", "Ahead, but not proven")


def champion(bracket: Bracket) -> str:
    """Who won, and how. It is empty until the last match has ended."""
    last = bracket.matches[-1]
    if not last.ending:
        return ""
    if not bracket.seeds[last.winner]:
        return "The winner has been removed."
    winner = f"The winner is {side(bracket, last.winner)}"
    if last.ending == results_pb2.MATCH_ENDING_OUT_OF_DEALS:
        return f"{winner}, though the last match was too close to show who is better."
    return f"{winner}."
