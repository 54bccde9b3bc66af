"""Waiting for a final or a milestone that is due, so that `dos tournament follow` finds it."""

import time

from dos_proto.v1.overview_pb2 import Overdue
from dos_referee.text import folded
from dos_sdk.client import Client
from dos_tournaments.cli.output import note
from dos_tournaments.wording.results import THE_FINAL, played_for, upper_first

_SECONDS_BETWEEN_LOOKS = 0.5


def wait_for_start(client: Client, name: str) -> None:
    """Waits while the named final or milestone is about to start, or with no name, any of them.

    If one cannot start by itself, this only says why. Teams are not told what is due.
    """
    if not client.is_host():
        return
    said = set()
    while True:
        overdue = _overdue(client, name)
        for each in overdue:
            words = f"{upper_first(played_for(each.milestone))} is due. {each.reason}"
            if words not in said:
                said.add(words)
                note(words)
        if all(each.needs_the_host for each in overdue):
            return
        time.sleep(_SECONDS_BETWEEN_LOOKS)


def _overdue(client: Client, name: str) -> list[Overdue]:
    return [
        each
        for competition in client.overview().competitions
        for each in competition.overdue
        if not name or folded(name) == folded(each.milestone or THE_FINAL)
    ]
