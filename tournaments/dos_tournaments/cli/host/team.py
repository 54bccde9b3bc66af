"""dos team."""

import time

import click

from dos_proto.v1.competition_pb2 import Team
from dos_referee.errors import UserError
from dos_sdk.client import Client
from dos_tournaments.cli import options
from dos_tournaments.cli.host.team_add import add
from dos_tournaments.cli.output import note, print_list, report
from dos_tournaments.cli.questions import confirm
from dos_tournaments.cli.sources import with_client
from dos_tournaments.wording.times import local_time, parse_time


@click.group(epilog="Example: dos team add roster.csv")
def team() -> None:
    """Add and manage a competition's teams."""


team.add_command(add)


@team.command("list", epilog="Example: dos team list")
@with_client
def list_all(client: Client, as_json: bool) -> None:
    """List the teams, with their entries."""
    _print_teams(client, list(client.teams()), as_json)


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


@team.command(epilog="Example: dos team extend Owls '2027-02-02 12:00'")
@click.argument("name", metavar="TEAM")
@click.argument("until")
@click.option("--late", is_flag=True, help="Count the time that this adds as late, for grading.")
@with_client
def extend(client: Client, name: str, until: str, late: bool, as_json: bool) -> None:
    """Give a team a later deadline.

    UNTIL is a time, or `none` to take the extension back. The final does not wait. What the team
    submits in that time plays the final's field afterwards, and no other team's result changes.
    """
    wanted, fields = Team(name=name), ["extension"]
    settings = client.get_competition()[0].settings
    wanted.extension.seconds, _ = parse_time(until, settings.time_zone)
    if late and wanted.extension.seconds:
        before = client.status(name).team
        free_until = before.late_after.seconds or before.extension.seconds
        wanted.late_after.seconds = free_until or settings.deadline.seconds
        fields.append("late_after")
    _print_teams(client, [client.update_team(wanted, fields)], as_json)
    if settings.deadline.seconds < time.time() < wanted.extension.seconds:
        note("Until it ends, only you see the final.")


@team.command(epilog="Example: dos team disqualify Owls --reason 'The code is not your own.'")
@click.argument("name", metavar="TEAM")
@click.option("--reason", metavar="TEXT", help="Only that team sees it.")
@click.option("--undo", is_flag=True, help="Count its games again.")
@with_client
def disqualify(client: Client, name: str, reason: str | None, undo: bool, as_json: bool) -> None:
    """Drop a team's entry, and every game that it sat in, from all standings."""
    if undo and reason:
        raise UserError("--undo removes the reason too. Leave out --reason.")
    wanted = Team(name=name, disqualified=not undo, disqualification_reason=reason or "")
    fields = ["disqualified"] if reason is None else ["disqualified", "disqualification_reason"]
    _print_teams(client, [client.update_team(wanted, fields)], as_json)


@team.command(epilog="Example: dos team rename 'Team 4821' Owls")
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


def _print_teams(client: Client, teams: list[Team], as_json: bool) -> None:
    time_zone = client.get_competition()[0].settings.time_zone

    def row(each: Team) -> list[object]:
        entry = f"version {each.entry}" if each.entry else "none"
        if each.disqualified:
            reason = each.disqualification_reason
            entry = f"disqualified: {reason}" if reason else "disqualified"
        extension = local_time(each.extension.seconds, time_zone) if each.extension.seconds else ""
        if each.late_after.seconds:
            extension += f", late after {local_time(each.late_after.seconds, time_zone)}"
        names = [each.name, each.roster_name] if private else [each.name]
        return [*names, entry, extension, each.members]

    private = any(each.roster_name for each in teams)
    header = ["Team", "Added as"] if private else ["Team"]
    print_list("teams", teams, [*header, "Entry", "Extension", "Members"], row, as_json)
