"""What has changed since `dos status` last ran. Only the team's own machine remembers that."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from dos_proto.v1.competition_pb2 import SUBMISSION_STATE_PASSED, Submission
from dos_proto.v1.referee_pb2 import GetStatusResponse
from dos_proto.v1.results_pb2 import Challenge
from dos_referee.protocol.messages import read_limits, read_rules
from dos_tournaments.cli.deadlines import deadlines_of
from dos_tournaments.ratings.divisions import team_place
from dos_tournaments.whole_files import write_secret
from dos_tournaments.wording.results import label, played_for, role, state_of
from dos_tournaments.wording.times import local_time

_Fact = tuple[str, object, str]  # What it is about, its value, and what to say if that is new.


def changes_since_last_look(
    memory: Path,
    status: GetStatusResponse,
    versions: Sequence[Submission],
    challenges: Sequence[Challenge],
) -> list[str]:
    """A sentence for each change. The first look has none."""
    seen: dict[str, object] = {}
    with suppress(OSError, ValueError, TypeError):  # Then it is a first look.
        seen = dict(json.loads(memory.read_bytes()))
    facts = list(_facts(status, versions, challenges, seen.get("rank")))
    with suppress(OSError):  # A service may have no home.
        write_secret(memory, json.dumps({key: value for key, value, _ in facts}).encode())
    new = [words for key, value, words in facts if seen and words and seen.get(key) != value]
    is_another_competition = seen.get("competition") != status.competition.name
    return new[:1] if is_another_competition else new


def _facts(
    status: GetStatusResponse,
    versions: Sequence[Submission],
    challenges: Sequence[Challenge],
    old_rank: object,
) -> Iterator[_Fact]:
    team, competition = status.team, status.competition
    yield "competition", competition.name, f"Your commands are now for {competition.name}."
    closed = "closed" if competition.closed else "open again"
    yield "closed", competition.closed, f"The competition is {closed}."
    yield (
        "approved",
        team.awaits_approval,
        "" if team.awaits_approval else "The host has approved your team.",
    )
    yield (
        "out",
        team.disqualified,
        f"Your team is {'now' if team.disqualified else 'no longer'} disqualified.",
    )
    yield "division", team.division, f"Your division is now {team.division or 'none'}."
    rules = read_rules(competition.settings.rules)
    terms = f"{rules} {read_limits(competition.settings.limits)}"
    yield "terms", terms, "The rules or the limits have changed. `dos competition show` has them."
    for name, due in deadlines_of(status).items():
        when = local_time(due, competition.settings.time_zone)
        yield f"deadline {name}", due, f"Your deadline for {played_for(name)} is now {when}."
    for announcement in reversed(competition.announcements):
        number = announcement.number
        yield f"announcement {number}", True, f"The host has posted announcement {number}."
    for version in reversed(versions):
        if version.state >= SUBMISSION_STATE_PASSED:
            sender = f", by {version.sender}," if version.sender else ""
            state = state_of(version)
            verb = "has" if state in ("passed", "failed") else "is"
            yield (
                f"version {version.version}",
                state,
                f"Version {version.version}{sender} {verb} {state}.",
            )
    entry = f"Your entry is now version {team.entry}." if team.entry else "You have no entry now."
    yield "entry", team.entry, entry
    yield "broken", status.not_working, status.not_working and "Your entry has stopped working."
    if rank := team_place(status.ladder_standing).rank:
        was = f", from {old_rank}" if old_rank else ""
        yield "rank", rank, f"Your rank on the ladder is now {rank}{was}."
    for each in status.published:
        see = f"`dos standings --tournament {each.id}` has them"
        yield f"published {each.id}", True, f"The results of {role(each)} are out. {see}."
    if (last := status.tournament).id not in (0, *(each.id for each in status.published)):
        yield "result", last.id, f"You have a result in {label(last)}."
    for challenge in reversed(challenges):
        asked = challenge.tournament
        yield f"challenge {asked.id}", True, f"{asked.challenger} challenged you."
