"""dos team."""

import time
from collections.abc import Callable

import click
from google.protobuf.timestamp_pb2 import Timestamp

from dos_proto.v1.competition_pb2 import Team
from dos_referee.errors import UserError
from dos_referee.text import folded
from dos_sdk.client import Client
from dos_tournaments.cli import options
from dos_tournaments.cli.deadlines import extension_of
from dos_tournaments.cli.host.overview import signs_of_one_person
from dos_tournaments.cli.host.team_add import add
from dos_tournaments.cli.output import note, print_list, report
from dos_tournaments.cli.questions import confirm
from dos_tournaments.cli.sources import with_client
from dos_tournaments.wording.results import played_for
from dos_tournaments.wording.times import is_none, local_time, parse_time

_milestone = click.option(
    "--tournament", "milestone", default="", metavar="NAME", help="For this milestone alone."
)


@click.group(epilog="Example: dos team add roster.csv")
def team() -> None:
    """Add and manage a competition's teams."""


team.add_command(add)


@team.command("list", epilog="Example: dos team list")
@with_client
def list_all(client: Client, as_json: bool) -> None:
    """List the teams, with their entries."""
    teams = list(client.teams())
    _print_teams(client, teams, as_json)
    if any(each.HasField("joined_at") for each in teams):
        client.competition = client.get_competition()[0].name
        for sentence in signs_of_one_person(client.overview().competitions[0]):
            note(sentence)


@team.command(epilog="Example: dos team approve Owls Hawks")
@click.argument("names", metavar="TEAM...", nargs=-1, required=True)
@with_client
def approve(client: Client, names: tuple[str, ...], as_json: bool) -> None:
    """Let teams that joined by the link submit. To turn one away, erase it."""
    _change_each(client, [Team(name=name) for name in names], "awaits_approval", as_json)


@team.command(epilog="Example: dos team move Owls --division open")
@click.argument("names", metavar="TEAM...", nargs=-1, required=True)
@click.option(
    "--division", required=True, metavar="NAME", help="One of the competition's, or none."
)
@with_client
def move(client: Client, names: tuple[str, ...], division: str, as_json: bool) -> None:
    """Put teams in a division, in past tournaments too. Finished milestones stay as they are."""
    wanted = [Team(name=name, division="" if is_none(division) else division) for name in names]
    _change_each(client, wanted, "division", as_json)


def _change_each(client: Client, wanted: list[Team], field: str, as_json: bool) -> None:
    done: list[Team] = []
    try:
        for each in wanted:
            done.append(client.update_team(each, [field]))
    finally:
        if 0 < len(done) < len(wanted):
            note(f"Only these were changed: {', '.join(each.name for each in done)}.")
    _print_teams(client, done, as_json)


@team.command(epilog="Example: dos team reinvite Owls")
@click.argument("name", metavar="TEAM")
@click.option("--member", default="", metavar="WHO", help="A name, a mail address or an id.")
@with_client
def reinvite(client: Client, name: str, member: str, as_json: bool) -> None:
    """Replace a team's invitation, or one member's own. The old one stops working."""
    invited = client.replace_token(name, member)
    cells = {"Team": invited.team}
    if invited.roster_name:
        cells["Added as"] = invited.roster_name
    if member:
        cells["Member"] = invited.roster[0].name
    cells["Invitation"] = invited.invitation
    print_list("teams", [invited], list(cells), lambda _: list(cells.values()), as_json)
    if not member and any(each.invited for each in invited.roster):
        note("Its members' own invitations go on working. --member replaces one of those.")


@team.command(epilog='Example: dos team extend Owls "2027-02-02 12:00"')
@click.argument("name", metavar="TEAM")
@click.argument("until")
@click.option("--late", is_flag=True, help="Count the time that this adds as late, for grading.")
@_milestone
@with_client
def extend(
    client: Client, name: str, until: str, late: bool, milestone: str, as_json: bool
) -> None:
    """Give a team a later deadline.

    UNTIL is a time, `now` to end the extension early, or `none` to take it back. The final does
    not wait. What the team submits in that time plays the final's field afterwards, and no other
    team's result changes.
    """
    wanted, fields = Team(name=name), ["extension"]
    settings = client.get_competition()[0].settings
    wanted.extension.seconds, _ = parse_time(until, settings.time_zone)
    named = [each for each in settings.milestones if folded(each.name) == folded(milestone)]
    deadline = named[0].deadline.seconds if named else settings.deadline.seconds
    if late and wanted.extension.seconds:
        before = extension_of(client.status(name).team, milestone)
        wanted.late_after.seconds = (
            before.late_after.seconds or before.extension.seconds or deadline
        )
        fields.append("late_after")
    _print_teams(client, [client.update_team(wanted, fields, milestone=milestone)], as_json)
    if time.time() < wanted.extension.seconds:
        note(f"Until it ends, only you see {played_for(milestone)}.")


@team.command(epilog='Example: dos team disqualify Owls --reason "The code is not your own."')
@click.argument("name", metavar="TEAM")
@click.option("--reason", metavar="TEXT", help="Only that team sees it.")
@click.option("--undo", is_flag=True, help="Count its games again.")
@_milestone
@with_client
def disqualify(
    client: Client, name: str, reason: str | None, undo: bool, milestone: str, as_json: bool
) -> None:
    """Drop a team's entry, and every game that it sat in, from the standings.

    A finished milestone stays as it is, unless you name it.
    """
    if reason and milestone:
        raise UserError(
            "No reason is kept for one milestone. Leave out --reason, and tell the team."
        )
    if undo and reason:
        raise UserError("--undo removes the reason too. Leave out --reason.")
    wanted = Team(name=name, disqualified=not undo, disqualification_reason=reason or "")
    fields = ["disqualified"] if reason is None else ["disqualified", "disqualification_reason"]
    _print_teams(client, [client.update_team(wanted, fields, milestone=milestone)], as_json)
    if milestone:
        note(f"In {milestone} alone, it is {'no longer' if undo else 'now'} disqualified.")
    elif kept := {
        n.milestone: None for n in client.tournaments() if n.milestone and n.finished_at.seconds
    }:
        note(f"The results of {', '.join(kept)} stay. To change one, add --tournament NAME.")


@team.command(epilog='Example: dos team rename "Team 4821" Owls')
@click.argument("old")
@click.argument("new")
@with_client
def rename(client: Client, old: str, new: str, as_json: bool) -> None:
    """Change a team's public name, in past tournaments too. A team can change its own."""
    _print_teams(client, [client.rename_team(new, old)], as_json)


@team.command(epilog="Example: dos team erase Owls --yes")
@click.argument("name", metavar="TEAM")
@options.yes
@with_client
def erase(client: Client, name: str, yes: bool, as_json: bool) -> None:
    """Erase a team's names, members, code and logs for good. Its games stay, without its name."""
    erased = client.status(name).team
    known_as = f"{erased.name} ({erased.roster_name})" if erased.roster_name else erased.name
    confirm(f"This erases the name, members, code and logs of {known_as} for good.", yes)
    client.erase_team(name)
    report({"erased": erased.name}, f"Erased {known_as}.", as_json)
    if len(list(client.competitions())) > 1:
        note("If the team is in another competition too, erase it there with --competition.")


def _print_teams(client: Client, teams: list[Team], as_json: bool) -> None:
    time_zone = client.get_competition()[0].settings.time_zone

    def time_of(moment: Timestamp) -> str:
        return local_time(moment.seconds, time_zone) if moment.seconds else ""

    def extensions(team: Team) -> str:
        every = [
            n for n in (extension_of(team, ""), *team.milestone_extensions) if n.extension.seconds
        ]
        return "; ".join(
            (f"{each.milestone}: " if each.milestone else "")
            + time_of(each.extension)
            + (f", late after {time_of(each.late_after)}" if each.late_after.seconds else "")
            for each in every
        )

    columns: dict[str, Callable[[Team], str]] = {
        "Team": lambda team: team.name,
        "Added as": lambda team: team.roster_name,
        "Division": lambda team: team.division,
        "Entry": _entry_of,
        "Extension": extensions,
        "Joined": lambda team: time_of(team.joined_at),
        "Contact": lambda team: team.contact,
        "Members": lambda team: team.members,
    }
    always = ("Team", "Entry", "Extension", "Members")
    shown = {
        name: cell for name, cell in columns.items() if name in always or any(map(cell, teams))
    }
    print_list("teams", teams, list(shown), lambda n: [cell(n) for cell in shown.values()], as_json)


def _entry_of(team: Team) -> str:
    if team.disqualified:
        reason = team.disqualification_reason
        return f"disqualified: {reason}" if reason else "disqualified"
    if team.awaits_approval:
        return "awaits approval"
    return f"version {team.entry}" if team.entry else "none"
