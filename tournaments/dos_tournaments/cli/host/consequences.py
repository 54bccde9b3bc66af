"""What a competition's settings will bring about, and asking before a rash change."""

import time
from collections.abc import Iterator

from dos_proto.v1.competition_pb2 import Competition, Settings
from dos_referee.commands_to_type import command_line
from dos_referee.errors import UserError
from dos_referee.protocol.messages import read_limits, read_rules
from dos_referee.text import folded
from dos_sdk.client import Client
from dos_sdk.sources import HOUSE_BOTS
from dos_tournaments.cli.questions import confirm
from dos_tournaments.hosting import estimating
from dos_tournaments.hosting.planning import size_for
from dos_tournaments.hosting.settings import freeze_starts_at, terms_of_a_trial
from dos_tournaments.wording.counts import counted
from dos_tournaments.wording.results import played_for, waits_for_the_host
from dos_tournaments.wording.times import duration, local_time

_LONG_PAST_SECONDS = 3600
_TYPICAL_TEAMS = 60
_KINDS = {"quick": "Quick bots", "whole_clock": "Bots that use their whole clock"}


def confirm_deadlines(new: Settings, old: Settings, yes: bool) -> None:
    """Asks before a deadline whose year may be wrong, a second final, or dropping a milestone."""
    if 0 < old.deadline.seconds < new.deadline.seconds <= time.time():
        confirm(
            f"The deadline has already passed, at {local_time(old.deadline.seconds, new.time_zone)}"
            ". A later one can start a new final at once, and every grade may change.",
            yes,
        )
    moved = {} if new.deadline == old.deadline else {"": new.deadline.seconds}
    moved |= {n.name: n.deadline.seconds for n in new.milestones if n not in old.milestones}
    for milestone, deadline in moved.items():
        if deadline and (ago := time.time() - deadline) > _LONG_PAST_SECONDS:
            confirm(
                f"The deadline {local_time(deadline, new.time_zone)} was {duration(ago)} ago. No "
                f"team could submit {'to it ' if milestone else ''}any more, and "
                f"{played_for(milestone)} would start at once.",
                yes,
            )
    names, dates = {folded(n.name) for n in new.milestones}, [n.deadline for n in new.milestones]
    for each in old.milestones:
        is_kept = folded(each.name) in names or each.deadline in dates
        if each.deadline.seconds > time.time() and not is_kept:
            confirm(
                f"The new list of milestones leaves out {each.name}, which would not be played. "
                "To add a milestone, name the others too.",
                yes,
            )


def confirm_closing(client: Client, competition: Competition, yes: bool) -> None:
    """Asks before closing a competition in which some teams expect more time."""
    settings, teams = competition.settings, list(client.teams())
    dates = [settings.deadline, *(each.deadline for each in settings.milestones)]
    for team in teams:
        dates += [team.extension, *(each.extension for each in team.milestone_extensions)]
    if (last := max(each.seconds for each in dates)) > time.time() and not competition.closed:
        confirm(
            f"{competition.name} has a deadline to come, {local_time(last, settings.time_zone)}. "
            "Once it is closed, no team can submit, and nothing more is played.",
            yes,
        )


def of_taking_over(client: Client, earlier: str) -> Iterator[str]:
    """What the host should know, once the client's competition has the teams of an earlier one."""
    new, client.competition = client.competition, earlier
    (old, _), teams = client.get_competition(), list(client.teams())
    yield f"{new} has the {counted(len(teams), 'team')} of {old.name}, with the same invitations."
    if out := [team.name for team in teams if team.disqualified]:
        yield f"A disqualification is not taken over, so these can submit again: {', '.join(out)}."
    if set(old.settings.house_bots) - set(HOUSE_BOTS):
        yield "Your own house bots are tried again. `dos overview` lists any that fails."
    if old.open:
        yield f"The link still leads to {old.name}. `dos competition link` makes one for {new}."
    if not old.closed:
        yield (
            f"While {old.name} takes a team's uploads, that team must say which one it means. "
            f"So must you, until you run {command_line(['dos', 'competition', 'close', old.name])}"
        )


def confirm_end_of_freeze(client: Client, new: Settings, old: Settings, yes: bool) -> None:
    if freeze_starts_at(old) <= time.time() < freeze_starts_at(new) and _hides_results(client):
        confirm(
            "This lifts the freeze, so everyone would see the results that it has hidden. "
            "To keep it on with a later deadline, lengthen --ladder-freeze as much.",
            yes,
        )


def _hides_results(client: Client) -> bool:
    (overview,) = client.overview().competitions
    played = [*overview.unended, *client.tournaments()]
    return any(each.held and not waits_for_the_host(each) for each in played)


def of_a_change(client: Client, new: Settings, old: Settings) -> Iterator[str]:
    """What else follows from a change of the settings."""
    if terms_of_a_trial(new) != terms_of_a_trial(old):
        yield "Every entry is tried again. `dos overview` lists those that fail."
    if new.deadline.seconds > old.deadline.seconds and any(
        each.final and each.started_at.seconds < new.deadline.seconds
        for each in client.tournaments()
    ):
        yield (
            "A new final follows this deadline, and every grade may change. To give only one team "
            "more time, put the deadline back and use `dos team extend`."
        )


def what_to_expect(settings: Settings, workers: int) -> str:
    """The final's size, time and precision for a typical class, and what follows it."""
    lines = [f"A final of {_TYPICAL_TEAMS} teams, on this server's {counted(workers, 'core')}:"]
    paces = estimating.paces(read_rules(settings.rules), read_limits(settings.limits), None)
    for kind, pace in paces.items():
        try:
            size = size_for(settings, _TYPICAL_TEAMS, pace, workers)
        except UserError as too_large:
            lines.append(f"  {too_large}")
            break
        final = estimating.final(size, pace, workers)
        precision = f", ±{final.margin:.0f} Elo" if final.margin else ""
        lines.append(
            f"  {_KINDS[kind]}: {final.games:,} games, about {duration(final.seconds)}{precision}"
        )
    lines.append("`dos estimate --teams N` works out others.")
    if settings.milestones:
        lines.append("Each milestone is as long, and starts by itself at its own deadline.")
    if settings.deadline.seconds:
        lines.append("The final starts by itself at the deadline.")
    else:
        lines.append(
            "There is no final until you set a deadline: dos competition set --deadline TIME"
        )
    if settings.hold_final:
        lines.append("Only you see its results, until you run `dos tournament publish`.")
    return "\n".join(lines)
