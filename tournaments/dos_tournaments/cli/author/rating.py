"""Watching a new version's rating on the ladder, as its interval narrows."""

import time
from collections.abc import Iterator
from contextlib import suppress
from math import inf

from dos_proto.v1.competition_pb2 import Submission
from dos_proto.v1.referee_pb2 import GetStatusResponse
from dos_proto.v1.results_pb2 import TOURNAMENT_STATE_RUNNING
from dos_proto.v1.standings_pb2 import Standing
from dos_sdk.client import Client
from dos_tournaments.cli.output import note
from dos_tournaments.ratings import widest_margin
from dos_tournaments.ratings.divisions import team_place
from dos_tournaments.wording.counts import counted
from dos_tournaments.wording.results import (
    FROZEN,
    interval_in_words,
    ladder_state,
    places_in_words,
    still_to_come,
)

_LONGEST_PAUSE_SECONDS = 10
_WORTH_A_LINE = 0.8  # Of the width that was last shown.


def rating_in_words(line: Standing) -> str:
    if not line.group:
        return "not yet rated"
    return f"{line.elo:.0f} Elo ({interval_in_words(line)}) from {counted(line.games, 'game')}"


def follow_rating(client: Client, submission: Submission, team: str) -> GetStatusResponse:
    """Shows a rating until it is as precise as the host asked, the ladder stops, or Ctrl-C."""
    status, shown = client.status(team), inf
    if status.ladder.frozen:
        return status
    note("Playing on the ladder. Ctrl-C stops only the watching.")
    with suppress(KeyboardInterrupt):
        for status in _statuses(client, team):
            if _is_as_good_as_it_gets(status, submission.version):
                break
            line = status.ladder_standing
            if line.group and line.high - line.low < _WORTH_A_LINE * shown:
                shown = line.high - line.low
                note(f"  {rating_in_words(line)}{_beside(status.previous_standing)}")
    return status


def outcome_in_words(status: GetStatusResponse) -> str:
    if status.ladder.frozen:
        return place_in_words(status)
    if status.not_working:
        return status.not_working
    lines = [f"Version {status.team.entry}: {rating_in_words(status.ladder_standing)}."]
    if (previous := status.previous_standing).group:
        lines.append(f"Version {previous.version}: {rating_in_words(previous)}.")
    return "\n".join([*lines, place_in_words(status)])


def place_in_words(status: GetStatusResponse) -> str:
    line, ladder = status.ladder_standing, status.ladder
    if ladder.frozen and not line.rank:
        return FROZEN
    place = team_place(line)
    sentences = [
        f"Ladder: {places_in_words(line, len(ladder.bots))}{'' if place.rank else ' yet'}."
    ]
    if place.best_rank != place.worst_rank:
        overall = " overall" if line.in_division.rank else ""
        sentences.append(f"It could be {place.best_rank} to {place.worst_rank}{overall}.")
    if line.forfeits:
        games = counted(line.forfeits, "game")
        sentences.append(f"It forfeited {games}.")
    lines = [" ".join(sentences)]
    if ladder.frozen or (ladder.reason and not _is_precise(status)):
        lines.append(ladder_state(ladder))
    return "\n".join(lines)


def final_in_words(status: GetStatusResponse) -> str:
    """Says which results are still to come, with the hashes of their secrets. It may be empty."""
    settings, played, now = status.competition.settings, status.tournament, time.time()
    lines = [
        f"{still_to_come(n)} The hash of its secret is {n.commitment}." for n in status.awaited
    ]
    has_its_final = played.final or (played.late_for and not played.milestone)
    if 0 < settings.deadline.seconds < now and not has_its_final:
        if now <= status.team.extension.seconds:
            lines.append("When your extension ends, a new entry plays the final's field.")
        if hashes := ", ".join(status.final_hashes):
            lines.append(
                f"The results of the final are still to come. The hash of its secret is {hashes}."
            )
    return "\n".join(lines)


def _statuses(client: Client, team: str) -> Iterator[GetStatusResponse]:
    """Asks for the status ever more seldom, since hundreds may be watching."""
    pause = 0.25
    while True:
        yield client.status(team)
        time.sleep(pause)
        pause = min(1.1 * pause, _LONGEST_PAUSE_SECONDS)


def _is_as_good_as_it_gets(status: GetStatusResponse, version: int) -> bool:
    if not status.competition.settings.ladder or status.team.disqualified or status.ladder.frozen:
        return True
    if status.team.entry != version or status.not_working:  # A teammate may have sent another.
        return True
    has_stopped = status.ladder.state != TOURNAMENT_STATE_RUNNING or bool(status.ladder.reason)
    return status.HasField("ladder_standing") and (has_stopped or _is_precise(status))


def _is_precise(status: GetStatusResponse) -> bool:
    line, asked = status.ladder_standing, status.competition.settings.ladder_precision
    return widest_margin(line) <= asked


def _beside(previous: Standing) -> str:
    return f"; version {previous.version} has {previous.elo:.0f}" if previous.group else ""
