"""A team's own deadlines, from its status."""

import time
from collections.abc import Iterator

from dos_proto.v1.competition_pb2 import MilestoneExtension, Team
from dos_proto.v1.referee_pb2 import GetStatusResponse
from dos_referee.text import folded
from dos_tournaments.wording.times import local_time


def extension_of(team: Team, milestone: str) -> MilestoneExtension:
    """The team's extension for a milestone, or with no name, for the final. It may be empty."""
    if not milestone:
        return MilestoneExtension(extension=team.extension, late_after=team.late_after)
    named = (n for n in team.milestone_extensions if folded(n.milestone) == folded(milestone))
    return next(named, MilestoneExtension())


def deadlines_of(status: GetStatusResponse) -> dict[str, int]:
    """The team's deadline for each milestone, earliest first, and under "" that for the final."""
    settings = status.competition.settings
    usual = {each.name: each.deadline for each in settings.milestones} | {"": settings.deadline}
    own = {
        name: max(due.seconds, extension_of(status.team, name).extension.seconds)
        for name, due in usual.items()
        if due.seconds
    }
    return dict(sorted(own.items(), key=lambda each: each[1]))


def deadlines_in_words(status: GetStatusResponse) -> Iterator[str]:
    """The next milestone, and the deadline of the final."""
    zone, deadlines = status.competition.settings.time_zone, deadlines_of(status)
    to_come = [name for name, due in deadlines.items() if name and time.time() <= due]
    for name in to_come[:1] + ([""] if "" in deadlines else []):
        when = local_time(deadlines[name], zone)
        if name:
            yield f"Your next deadline is {when}, for the milestone {name}."
        else:
            yield f"Your deadline{' for the final' if to_come else ''} is {when}."
        if late_after := extension_of(status.team, name).late_after.seconds:
            yield f"An upload after {local_time(late_after, zone)} counts as late."
