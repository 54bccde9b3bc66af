"""dos overview."""

import time
from collections.abc import Sequence
from textwrap import fill

import click
from rich.filesize import decimal

from dos_proto.v1.overview_pb2 import CompetitionOverview, Overview
from dos_proto.v1.results_pb2 import Tournament
from dos_sdk.client import Client
from dos_tournaments.cli import options
from dos_tournaments.cli.output import report, state_of
from dos_tournaments.cli.sources import with_client
from dos_tournaments.wording.counts import counted
from dos_tournaments.wording.times import duration

_MARGIN = 15
_FAULTS_SHOWN = 5


@click.command(epilog="Example: dos overview")
@with_client
@options.as_json
def overview(client: Client, as_json: bool) -> None:
    """Show who has entered, and how the server is doing."""
    found = client.overview()
    parts = [*map(_competition, found.competitions), _server(found)]
    report(found, "\n\n".join(parts), as_json)


def _competition(competition: CompetitionOverview) -> str:
    lines = [
        ("Has an entry", _teams(competition.entered)),
        ("First trial", competition.on_trial and _teams(competition.on_trial)),
        ("Only failed", _teams(competition.only_failed)),
        ("Never tried", _teams(competition.never_tried)),
        ("Disqualified", competition.disqualified and _teams(competition.disqualified)),
        *(
            ("Not working", f"{team}. {why}")
            for team, why in sorted(competition.not_working.items())
        ),
        ("Trials", f"{competition.running_trials} running, {competition.waiting_trials} waiting"),
        *(("Ladder", _ladder(each)) for each in competition.unended if each.ladder),
        *(("Playing", _progress(each)) for each in competition.unended if not each.ladder),
        *(
            ("Held", f"{_title(each)}. `dos tournament publish` releases it.")
            for each in competition.unpublished
        ),
    ]
    return _section(competition.name, lines)


def _teams(names: Sequence[str]) -> str:
    return f"{counted(len(names), 'team')}: {', '.join(names)}" if names else "none"


def _ladder(about: Tournament) -> str:
    frozen = "Teams and the site see it frozen. " * about.held
    return f"{counted(about.games_played, 'game')} so far. {frozen}{about.reason}"


def _title(about: Tournament) -> str:
    if about.late_for:
        return f"the late entry of {about.late_bot}, tournament {about.id}"
    return f"{'the final, ' * about.final}tournament {about.id}"


def _progress(about: Tournament) -> str:
    played = f"{about.games_played:,} of {counted(about.games, 'game')}"
    return f"{_title(about)}: {state_of(about)}, {played}. {about.reason}"


def _server(found: Overview) -> str:
    backup = _ago(found.last_backup.seconds) if found.HasField("last_backup") else None
    lines = [
        ("Started", _ago(found.started_at.seconds)),
        ("Workers", f"{found.busy_workers} of {found.workers} busy"),
        ("Disk", f"{decimal(found.free_disk_bytes)} free of {decimal(found.disk_bytes)}"),
        ("Last backup", backup or "never. Make one with `dos backup FILE`."),
        ("Faults", f"{found.faults or 'none'} since the start"),
    ]
    for fault in found.recent_faults[:_FAULTS_SHOWN]:
        often = f", {fault.times} times" if fault.times > 1 else ""
        lines.append(("", f"{_ago(fault.last_at.seconds)}{often}: {fault.text}"))
    return _section("The server", lines)


def _ago(seconds: float) -> str:
    return f"{duration(max(time.time() - seconds, 0))} ago"


def _section(title: str, lines: Sequence[tuple[str, object]]) -> str:
    """A line with no text is left out."""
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
