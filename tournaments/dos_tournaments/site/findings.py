"""What the standings show and what they do not, in sentences."""

from collections.abc import Iterator

from dos_proto.v1.standings_pb2 import Standings, WinShare


def headline(table: Standings) -> str:
    settled = table.settled_places
    if not table.groups:
        return "No bot is rated: no game has had a winner."
    if table.groups > 1:
        return f"These {table.groups} groups never met, so ranks and Elo hold only within a group."
    if not all(line.group for line in table.standings):
        return "A bot with no rank is not rated: it has played no game that had a winner."
    if settled == len(table.standings):
        return "Every place is settled."
    known = {0: "First place is not", 1: "First place is"}.get(
        settled, f"The first {settled} places are"
    )
    place = f"Place {settled + 1}" if settled else "It"
    if not table.more_deals:
        return f"{known} settled. {place} is tied."
    deals = f"{table.more_deals:,} more deal{'s' * (table.more_deals > 1)}"
    return f"{known} settled. {place} would take about {deals}, if the gaps hold."


def warnings(table: Standings) -> Iterator[str]:
    about, goal = table.tournament, table.tournament.goal
    if table.provisional:
        yield f"Provisional: {about.games_played:,} of {about.games:,} games have been played."
    elif table.settled_places < min(goal.places, len(table.standings)):
        places = "first place" if goal.places == 1 else f"the first {goal.places} places"
        yield (
            f"The goal was to settle {places} within {goal.max_deals:,} deals. "
            f"After {about.deals:,}, it was not reached."
        )


def notes(table: Standings) -> Iterator[str]:
    about = table.tournament
    if table.HasField("first_seat"):
        seat = table.first_seat
        yield (
            f"The first seat won {share(seat)} of {seat.games:,} games. "
            f"With no advantage it would win {seat.expected:.1%}."
        )
    if about.fewest_meetings != about.most_meetings:
        yield (
            f"Not every group played: two bots sit at one table in {about.fewest_meetings:,} "
            f"to {about.most_meetings:,} games."
        )
    elif about.most_meetings:
        yield f"Any two bots sit at one table in {about.most_meetings:,} games."
    yield f"Each gap between places is tested at the {table.error_rate * 100:.2g}% level."


def share(result: WinShare) -> str:
    return f"{result.share:.1%} ({result.low:.1%} to {result.high:.1%})"
