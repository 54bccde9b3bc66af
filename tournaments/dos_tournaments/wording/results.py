"""Results in words, for the terminal and the site."""

from collections.abc import Callable, Iterator
from math import inf

from dos_proto.v1.competition_pb2 import Submission
from dos_proto.v1.results_pb2 import (
    TOURNAMENT_STATE_FINISHED,
    TOURNAMENT_STATE_PAUSED,
    Awaited,
    Tournament,
)
from dos_proto.v1.standings_pb2 import Standing, Standings, WinShare
from dos_referee.commands_to_type import command_line
from dos_referee.protocol.json_form import as_dict
from dos_tournaments.ratings import LONGEST_MARGIN
from dos_tournaments.ratings.counting import settled_places
from dos_tournaments.ratings.divisions import count_teams, team_place
from dos_tournaments.wording.counts import counted

_NO_BOUND = LONGEST_MARGIN - 0.1  # The published figures are rounded.
THE_FINAL = "final"  # What --tournament takes for it.
FROZEN = "The ladder is frozen until the final's results are out. Only the host sees newer ratings."
LATE_ENTRIES = (
    "A late entry played the same field afterwards, on fresh deals, and counts in place of any "
    "earlier result of its team. It has the rank that it would have had. No other team's rank "
    "changes, so a rank can be shared or left empty."
)


# What a tournament is


def label(tournament: Tournament) -> str:
    """What to call it within its competition, such as "tournament 4 (final)" or "ladder 1"."""
    if tournament.ladder and not tournament.competition:
        return "league"
    if tournament.HasField("bracket"):
        division = tournament.bracket.division
        return f"knock-out {tournament.id}" + (f" ({division})" if division else "")
    noun = "ladder" if tournament.ladder else "challenge" if tournament.challenger else "tournament"
    marks = {
        " (final)": tournament.final,
        " (late entry)": tournament.late_for and not tournament.milestone,
        f" ({tournament.milestone}, late entry)": tournament.late_for,
        f" ({tournament.milestone})": tournament.milestone,
        " (frozen)": tournament.frozen,
        " (ended)": tournament.ladder and tournament.state == TOURNAMENT_STATE_FINISHED,
    }
    return f"{noun} {tournament.id}" + next((mark for mark, is_so in marks.items() if is_so), "")


def title(tournament: Tournament) -> str:
    """Its label, after the name of its competition if it has one."""
    name = label(tournament)
    return f"{tournament.competition}, {name}" if tournament.competition else upper_first(name)


def role(tournament: Tournament) -> str:
    """What it counts for, such as "the final"."""
    if tournament.late_for:
        return f"the late entry of {tournament.late_bot}"
    if tournament.HasField("bracket"):
        return _knockout_of(tournament.bracket.division)
    is_graded = tournament.final or tournament.milestone
    return played_for(tournament.milestone) if is_graded else "an interim round robin"


def waits_for_the_host(tournament: Tournament) -> bool:
    """Whether it is released by publishing. Any other is held only by a freeze."""
    is_graded = tournament.final or tournament.milestone or tournament.late_for
    return bool(is_graded) or tournament.HasField("bracket")


def played_for(milestone: str) -> str:
    """What a deadline is followed by: the named milestone, or else the final."""
    return f"the milestone {milestone}" if milestone else "the final"


def still_to_come(awaited: Awaited) -> str:
    what = played_for(awaited.milestone) if awaited.milestone else _knockout_of(awaited.division)
    return f"The results of {what} are still to come."


def publishing(tournament: Tournament) -> str:
    """The command that releases it. Without these flags, it could mean other results."""
    which = ["--competition", tournament.competition, "--tournament"]
    return f"dos tournament publish {command_line(which)} {tournament.late_for or tournament.id}"


def _knockout_of(division: str) -> str:
    return f"the knock-out of the division {division}" if division else "the knock-out"


def upper_first(text: str) -> str:
    """Begins a text with a capital. `str.capitalize` would also change the names in it."""
    return text[:1].upper() + text[1:]


def state_of(message: Submission | Tournament) -> str:
    """The state of a version or a tournament, such as "passed" or "paused"."""
    return str(as_dict(message)["state"]).rpartition("_")[2].lower()


def ladder_state(ladder: Tournament) -> str:
    """Whether a competition's ladder is playing, and if not, why."""
    if ladder.frozen:
        return FROZEN
    if ladder.state == TOURNAMENT_STATE_FINISHED:
        return f"The ladder has ended. {ladder.reason}"
    if ladder.state == TOURNAMENT_STATE_PAUSED:
        return f"The ladder is paused. {ladder.reason}"
    if ladder.reason:
        return f"The ladder is not playing. {ladder.reason}"
    return "The ladder is playing."


# One figure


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


def possible_ranks(line: Standing) -> str:
    """The ranks that a line could hold, such as "2 to 4", or "3"."""
    return " to ".join(map(str, sorted({line.best_rank, line.worst_rank})))


def places_in_words(line: Standing, bots: int) -> str:
    """A line's rank among the teams, and in its division: "rank 2 of 9, and 1 of 4 in open"."""
    place, own = team_place(line, bots), line.in_division
    in_division = f", and {own.rank} of {own.of} in {line.division}" if own.rank else ""
    return f"rank {place.rank} of {place.of}{in_division}" if place.rank else "no rank"


def share_in_words(result: WinShare) -> str:
    return f"{result.share:.1%} ({result.low:.1%} to {result.high:.1%})"


# What standings show, and what they do not


def headline(standings: Standings) -> str:
    """Why not all bots can be compared, or else which places are settled. It may be empty.

    No place on a ladder is called settled, since a ladder is looked at again and again.
    """
    caveats = []
    if standings.groups > 1:
        groups = f"These {standings.groups} groups never met"
        caveats.append(f"{groups}, so ranks and Elo hold only within a group.")
    if not all(line.group for line in standings.standings):
        why = (
            "yet rated"
            if _is_a_ladder(standings)
            else "rated: it has played no game that had a winner"
        )
        caveats.append(f"A bot with no rank is not {why}.")
    if caveats or _is_a_ladder(standings) or standings.tournament.late_for or not standings.groups:
        return " ".join(caveats)
    count, teams = settled_places(standings), count_teams(standings.standings)
    if count == teams and not standings.late_entries:
        return "Every place is settled."
    known = {0: "No place is", 1: "First place is"}.get(count, f"The first {count} places are")
    if standings.late_entries:  # No number of deals in the final would place them.
        return f"{known} settled."
    if not standings.more_deals:
        return f"{known} settled. Place {count + 1} is tied."
    deals = counted(standings.more_deals, "more deal")
    if any(stage.contenders for stage in standings.tournament.stages):
        deals += " among the contenders"
    return f"{known} settled. Place {count + 1} would take about {deals}, if the gaps hold."


def warnings(standings: Standings) -> Iterator[str]:
    """Why these standings are not the last word."""
    tournament, goal = standings.tournament, standings.tournament.goal
    if tournament.ladder:
        if tournament.competition:  # A league plays only while its command runs.
            yield ladder_state(tournament)
            yield "These ratings are for feedback: prizes and grades come from the final."
    elif standings.provisional:
        paused = ", and it is paused" if tournament.state == TOURNAMENT_STATE_PAUSED else ""
        games = f"{tournament.games_played:,} of {tournament.games:,} games"
        yield f"Provisional: {games} have been played{paused}."
    elif standings.settled_places < min(goal.places, count_teams(standings.standings)):
        places = "first place" if goal.places == 1 else f"the first {goal.places} places"
        yield (
            f"The goal was to settle {places} within {goal.max_deals:,} deals. "
            f"After {tournament.deals:,}, it was not reached."
        )


def notes(standings: Standings, name: Callable[[str], str] = str) -> Iterator[str]:
    """What else helps to read these standings. `name` writes the name of a bot."""
    tournament = standings.tournament
    if tournament.stages and (first := tournament.stages[0]).planned_deals:
        deals = f"{first.deals:,} of the {first.planned_deals:,} deals"
        yield f"Its time ran out after {deals} planned."
    if later := [stage for stage in tournament.stages if stage.contenders]:
        deals = f"{sum(stage.deals for stage in later):,} of the {tournament.deals:,} deals"
        yield (
            f"Only the contenders for the first places played {deals}. "
            f"In the end there were {len(later[-1].contenders)} of them."
        )
    if tournament.fewest_meetings != tournament.most_meetings and not tournament.late_for:
        games = f"{tournament.fewest_meetings:,} to {tournament.most_meetings:,} games"
        yield f"Pairs of bots met in {games}. So compare Elo, and not wins."
    if any(line.house for line in standings.standings):
        yield "A house bot is rated like any other, but takes no rank."
    if standings.anchor:
        gaps = "" if _is_a_ladder(standings) else ", so each interval is of the gap to it"
        yield f"{name(standings.anchor)} is pinned at 1500{gaps}."
    if standings.HasField("first_seat"):
        seat = standings.first_seat
        won = f"{share_in_words(seat)} of {seat.games:,}"
        yield f"The first seat won {won}; with no advantage, {seat.expected:.1%}."


def _is_a_ladder(standings: Standings) -> bool:
    """Whether its lines are versions. Those that are read from an export have no tournament."""
    return standings.tournament.ladder or any(line.version for line in standings.standings)
