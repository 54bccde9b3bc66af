"""Printing a competition's description and announcements."""

from textwrap import indent

from dos_proto.v1.competition_pb2 import Competition
from dos_referee.text import harmless
from dos_tournaments.wording.times import local_time


def print_hosts_words(competition: Competition, newest: int | None = None) -> None:
    """Prints the description and announcements. The newest comes last, where the eye rests."""
    if description := competition.settings.description:
        print(f"\n{harmless(description)}")
    shown = competition.announcements[:newest]
    if earlier := len(competition.announcements) - len(shown):
        print(f"\n`dos competition show` has {earlier} more from the host.")
    for each in reversed(shown):
        when = local_time(each.posted_at.seconds, competition.settings.time_zone)
        print(f"\nAnnouncement {each.number}, {when}:\n{indent(harmless(each.text), '  ')}")
