"""What a host should hear of without having to look. No alert holds a result."""

from collections.abc import Iterator

from dos_proto.v1.overview_pb2 import Overview
from dos_proto.v1.results_pb2 import TOURNAMENT_STATE_PAUSED
from dos_tournaments.kinds.base import cause_in_words
from dos_tournaments.play.disk_space import SHORT_BYTES
from dos_tournaments.results.news import Item
from dos_tournaments.store.models import Cause
from dos_tournaments.wording.results import label, played_for, publishing, role, upper_first

_PATIENCE_SECONDS = 300  # The last trials before a deadline can take a while.
_LOOK = "The command dos overview says more."


def alerts_in(overview: Overview, now: float) -> Iterator[Item]:
    """The alerts that hold now, from the overview of one competition."""
    (competition,) = overview.competitions

    def alert(key: str, title: str, text: str = _LOOK) -> Item:
        return Item(key, now, upper_first(title), text)

    if competition.closed:
        return
    if overview.free_disk_bytes < SHORT_BYTES:
        free = f"{overview.free_disk_bytes // 10**6:,} MB are free."
        yield alert("disk", "The disk is short", f"{free} The ladder's oldest games go first.")
    for each in competition.unended:
        by_the_host = each.reason == cause_in_words(Cause.HOST_PAUSED)
        if each.state == TOURNAMENT_STATE_PAUSED and not by_the_host:
            yield alert(f"paused-{each.id}", f"{label(each)} is paused", f"{each.reason} {_LOOK}")
    for team, why in competition.not_working.items():
        yield alert(f"entry-{team}-{why}", f"The entry of {team} has stopped working")
    for due in competition.overdue:
        if now > due.deadline.seconds + _PATIENCE_SECONDS:
            title = f"{played_for(due.milestone)} has not started"
            yield alert(f"overdue-{due.milestone}-{due.deadline.seconds}", title, due.reason)
    for each in competition.unpublished:
        cure = f"To release it: {publishing(each)}"
        yield alert(f"held-{each.id}", f"{role(each)} waits to be published", cure)
    for team in competition.awaiting_approval:
        yield alert(f"joined-{team}", f"{team} waits for your approval", _LOOK)
