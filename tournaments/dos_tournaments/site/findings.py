"""What the standings show and what they do not, in sentences."""

from collections.abc import Iterator

from dos_proto.v1.results_pb2 import TOURNAMENT_STATE_PAUSED, Tournament
from dos_proto.v1.standings_pb2 import Standings, WinShare
from dos_tournaments.site.wording import spoken_time
from dos_tournaments.wording.results import cut_short, more_deals, played_by_contenders

_FOR_FEEDBACK = "The ladder is for feedback: prizes and grades come from the final."


def is_paused(about: Tournament) -> bool:
    return about.state == TOURNAMENT_STATE_PAUSED


def incomparable(standings: Standings) -> str:
    """Why not all the bots can be compared, if that is so."""
    if not standings.groups:
        return "No bot is rated: no game has had a winner."
    if standings.groups > 1:
        return (
            f"These {standings.groups} groups never met, so ranks and Elo hold only within a group."
        )
    if not all(line.group for line in standings.standings):
        return "A bot with no rank is not rated: it has played no game that had a winner."
    return ""


def ladder_notice(standings: Standings, time_zone: str) -> str:
    state = ladder_state(standings, time_zone)
    return f"{_FOR_FEEDBACK} {state}" if standings.tournament.competition else state


def ladder_state(standings: Standings, time_zone: str) -> str:
    about = standings.tournament
    if not about.competition:
        return "A league rates all the versions of an author's bots on one scale."
    if about.frozen:
        moment = spoken_time(about.finished_at.seconds, time_zone)
        return f"It is frozen, as it stood on {moment}, until the final is shown."
    if is_paused(about):
        return "It is paused."
    if standings.provisional:
        return about.reason or "It is playing."
    return f"It has ended. {about.reason}"


def headline(standings: Standings) -> str:
    if caveat := incomparable(standings):
        return caveat
    settled = standings.settled_places
    if settled == len(standings.standings):
        return "Every place is settled."
    known = {0: "First place is not", 1: "First place is"}.get(
        settled, f"The first {settled} places are"
    )
    place = f"Place {settled + 1}" if settled else "It"
    if not standings.more_deals:
        return f"{known} settled. {place} is tied."
    deals = more_deals(standings)
    return f"{known} settled. {place} would take about {deals}, if the gaps hold."


def warnings(standings: Standings) -> Iterator[str]:
    about, goal = standings.tournament, standings.tournament.goal
    if standings.provisional:
        played = f"{about.games_played:,} of {about.games:,} games have been played"
        yield f"Provisional: {played}{', and it is paused' if is_paused(about) else ''}."
    elif standings.settled_places < min(goal.places, len(standings.standings)):
        places = "first place" if goal.places == 1 else f"the first {goal.places} places"
        yield (
            f"The goal was to settle {places} within {goal.max_deals:,} deals. "
            f"After {about.deals:,}, it was not reached."
        )


def notes(standings: Standings) -> Iterator[str]:
    about = standings.tournament
    if standings.HasField("first_seat"):
        seat = standings.first_seat
        yield (
            f"The first seat won {share(seat)} of {seat.games:,} games. "
            f"With no advantage it would win {seat.expected:.1%}."
        )
    if cut := cut_short(about):
        yield cut
    if later := played_by_contenders(about):
        yield later
    if about.fewest_meetings != about.most_meetings:
        yield (
            f"Some bots met more often than others: two bots meet in {about.fewest_meetings:,} "
            f"to {about.most_meetings:,} games. So compare Elo, and not wins."
        )
    elif about.most_meetings:
        yield f"Any two bots meet in {about.most_meetings:,} games."
    yield f"Each gap between places is tested at the {standings.error_rate * 100:.2g}% level."


def share(result: WinShare) -> str:
    return f"{result.share:.1%} ({result.low:.1%} to {result.high:.1%})"
