"""dos tournament publish."""

import time
from collections.abc import Iterator, Sequence

import click

from dos_proto.v1.competition_pb2 import Team
from dos_proto.v1.final_report_pb2 import FinalReport, PlaceChange
from dos_proto.v1.results_pb2 import (
    TOURNAMENT_STATE_CANCELLED,
    TOURNAMENT_STATE_FINISHED,
    Tournament,
)
from dos_proto.v1.similarity_pb2 import Similarity
from dos_referee.commands_to_type import quoted
from dos_referee.protocol.json_form import as_dict
from dos_referee.text import harmless
from dos_sdk.client import Client
from dos_tournaments.cli import options
from dos_tournaments.cli.deadlines import extension_of
from dos_tournaments.cli.host.similar import compare_entries, signs_of_copying
from dos_tournaments.cli.output import note, report
from dos_tournaments.cli.questions import confirm
from dos_tournaments.cli.sources import id_of, with_client
from dos_tournaments.cli.standings import title
from dos_tournaments.wording.counts import counted
from dos_tournaments.wording.results import role, upper_first
from dos_tournaments.wording.times import local_time

_CHANGES_SHOWN = 10
_CURES = (
    "`dos logs TEAM` says why a bot forfeited, and `dos competition similar` says more of copies.\n"
    "`dos tournament judge TEAM` has a team play again, and `dos team disqualify TEAM` drops it."
)


@click.command(epilog="Example: dos tournament publish")
@options.which_tournament(
    "A milestone or a knock-out.  [default: the final, or the one that waits]"
)
@click.option("--dry-run", is_flag=True, help="Only show what deserves a look.")
@options.yes
@with_client
def publish(
    client: Client, tournament: options.Which, dry_run: bool, yes: bool, as_json: bool
) -> None:
    """Release the held results of the final, a milestone or a knock-out.

    First it shows forfeits, signs of copying, and pairings that the ratings cannot explain. If
    there are any, it asks. Looking for copies takes time, so --yes leaves that out.
    Late entries are released too, and the final ends the ladder's freeze.
    """
    final = client.final_report(id_of(client, tournament))
    held, teams = final.final, [team for team in client.teams() if not team.disqualified]
    is_knockout = held.HasField("bracket")  # Its bots were looked at before they were seeded.
    may_have_copies = any(team.entry for team in teams) and not (yes or is_knockout)
    as_of = held.id if held.milestone else 0  # After a milestone, teams go on submitting.
    similarity = compare_entries(client, as_of) if may_have_copies else Similarity()
    findings = [*_forfeits(final), *_pairings(final), *signs_of_copying(similarity)]
    nothing = "no forfeits" if is_knockout else "no forfeits and no odd pairing"
    nothing += ", and no sign of copying" if may_have_copies else ""
    verdict = [*findings, "", _cures(held)] if findings else [f"It has {nothing}."]
    overview = "\n".join([title(held), *verdict])
    if dry_run:
        report(as_dict(final) | {"similarity": as_dict(similarity)}, overview, as_json)
        return
    (note if as_json else print)(harmless(overview) + "\n")
    if findings:
        confirm(f"Publishing {role(held)} as it stands cannot be undone.", yes)
    published = client.publish_tournament(held.id)
    report(published, "\n".join(_outcome(client, published, teams)), as_json)


def _cures(held: Tournament) -> str:
    if held.HasField("bracket"):
        return f"`dos logs TEAM --tournament {held.id}` says why a bot forfeited."
    there = f" Add --tournament {quoted(held.milestone)} to each." if held.milestone else ""
    return _CURES + there


def _forfeits(final: FinalReport) -> Iterator[str]:
    if final.forfeits:
        yield "\nForfeits"
        for each in final.forfeits:
            late = (
                f" in a late entry, tournament {each.tournament}"
                if each.tournament != final.final.id
                else ""
            )
            games = f"{each.forfeits:,} of {counted(each.games, 'game')}"
            yield f"  {each.bot} forfeited {games}{late}. {each.reason}"
        if not final.final.HasField("bracket"):
            yield _places(final.without_forfeits)


def _pairings(final: FinalReport) -> Iterator[str]:
    if final.pairings:
        yield "\nPairings that the ratings cannot explain"
        for each in final.pairings:
            result = each.result
            yield (
                f"  {each.bot} won {result.share:.0%} of {counted(result.games, 'game')} against "
                f"{each.opponent}, where the ratings predict {result.expected:.0%}."
            )
        yield _places(final.without_pairings)


def _places(changes: Sequence[PlaceChange]) -> str:
    """Lists the largest changes of place, in the order of the ranks."""
    if not changes:
        return "  Without these games, no place would change."
    largest = sorted(changes, key=lambda each: -abs(each.rank - each.rank_without))
    lines = [
        f"    {each.bot}: {each.rank_without or 'no rank'}, not {each.rank or 'no rank'}"
        for each in sorted(largest[:_CHANGES_SHOWN], key=lambda each: each.rank)
    ]
    if more := largest[_CHANGES_SHOWN:]:
        lines.append(f"    and {len(more):,} more, which --dry-run --json lists")
    return "\n".join(["  Without these games, the places would be:", *lines])


def _outcome(client: Client, published: Tournament, teams: Sequence[Team]) -> Iterator[str]:
    yield f"{upper_first(role(published))}, tournament {published.id}, is published."
    ends = (extension_of(team, published.milestone).extension.seconds for team in teams)
    last_extension = max(ends, default=0)
    if last_extension > time.time() and not published.HasField("bracket"):
        end = local_time(last_extension, client.get_competition()[0].settings.time_zone)
        yield f"Only you see it until the last extension ends, at {end}."
    for each in client.tournaments():
        if each.late_for == published.id and each.state != TOURNAMENT_STATE_CANCELLED:
            late_entry = f"The late entry of {each.late_bot}, tournament {each.id},"
            if each.held:
                yield f"{late_entry} is still held. Publish again when it has finished."
            elif each.state == TOURNAMENT_STATE_FINISHED:
                yield f"{late_entry} is published."
