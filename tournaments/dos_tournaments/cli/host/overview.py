"""dos overview."""

import time
from collections.abc import Iterator, Sequence
from textwrap import fill

import click
from rich.filesize import decimal

from dos_proto.v1.overview_pb2 import CompetitionOverview, Overview
from dos_proto.v1.results_pb2 import Tournament
from dos_sdk.client import Client
from dos_tournaments.cli.output import report
from dos_tournaments.cli.sources import with_client
from dos_tournaments.wording.counts import counted
from dos_tournaments.wording.results import played_for, publishing, role, state_of, upper_first
from dos_tournaments.wording.times import duration

_MARGIN = 15
_FAULTS_SHOWN = 5


@click.command(epilog="Example: dos overview")
@with_client
def overview(client: Client, as_json: bool) -> None:
    """Show who has entered, and how the server is doing."""
    server = client.overview()
    parts = [*map(_competition, server.competitions), _server(server)]
    report(server, "\n\n".join(parts), as_json)


def _competition(competition: CompetitionOverview) -> str:
    lines = [
        ("Has an entry", _teams(competition.entered)),
        ("First trial", competition.on_trial and _teams(competition.on_trial)),
        ("Only failed", _teams(competition.only_failed)),
        ("Never tried", _teams(competition.never_tried)),
        ("To approve", competition.awaiting_approval and _teams(competition.awaiting_approval)),
        *(("Sign-up", sentence) for sentence in signs_of_one_person(competition)),
        ("Disqualified", competition.disqualified and _teams(competition.disqualified)),
        *(
            ("Not working", f"{team}. {why}")
            for team, why in sorted(competition.not_working.items())
        ),
        ("Trials", f"{competition.running_trials} running, {competition.waiting_trials} waiting"),
        *(("Ladder", _ladder(each)) for each in competition.unended if each.ladder),
        *(("Playing", _progress(each)) for each in competition.unended if not each.ladder),
        *(
            ("Overdue", f"{upper_first(played_for(n.milestone))}. {n.reason}")
            for n in competition.overdue
        ),
        *(
            line
            for each in competition.unpublished
            for line in [("Held", f"{_title(each)}. To release it:"), ("", publishing(each))]
        ),
    ]
    return _section(competition.name + (" (closed)" if competition.closed else ""), lines)


def signs_of_one_person(competition: CompetitionOverview) -> Iterator[str]:
    for each in competition.signed_up_alike:
        doubt = " A campus or a club room can share one." if each.same != "contact" else ""
        names = ", ".join(each.teams)
        yield f"{len(each.teams)} teams joined with the same {each.same}: {names}.{doubt}"


def _teams(names: Sequence[str]) -> str:
    return f"{counted(len(names), 'team')}: {', '.join(names)}" if names else "none"


def _ladder(ladder: Tournament) -> str:
    freeze = "Teams and the site see it frozen. " if ladder.held else ""
    return f"{counted(ladder.games_played, 'game')} so far. {freeze}{ladder.reason}"


def _title(tournament: Tournament) -> str:
    return f"{role(tournament)}, tournament {tournament.id}"


def _progress(tournament: Tournament) -> str:
    played = f"{tournament.games_played:,} of {counted(tournament.games, 'game')}"
    return f"{_title(tournament)}: {state_of(tournament)}, {played}. {tournament.reason}"


def _server(server: Overview) -> str:
    backup = _ago(server.last_backup.seconds) if server.HasField("last_backup") else None
    lines = [
        ("Started", _ago(server.started_at.seconds)),
        ("Workers", f"{server.busy_workers} of {server.workers} busy"),
        ("Disk", f"{decimal(server.free_disk_bytes)} free of {decimal(server.disk_bytes)}"),
        ("Last backup", backup or "never. Make one with `dos backup FILE`."),
        ("Faults", f"{server.faults or 'none'} since the start"),
    ]
    for fault in server.recent_faults[:_FAULTS_SHOWN]:
        often = f", {fault.times} times" if fault.times > 1 else ""
        lines.append(("", f"{_ago(fault.last_at.seconds)}{often}: {fault.text}"))
    return _section("The server", lines)


def _ago(seconds: float) -> str:
    return f"{duration(max(time.time() - seconds, 0))} ago"


def _section(title: str, lines: Sequence[tuple[str, object]]) -> str:
    """Lays out a title and its labelled lines. A line with no text is left out."""
    filled = [
        fill(
            str(text),
            100,
            initial_indent=f"  {label}".ljust(_MARGIN + 1),
            subsequent_indent=" " * (_MARGIN + 1),
            break_on_hyphens=False,
        )
        for label, text in lines
        if text
    ]
    return "\n".join([title, *filled])
