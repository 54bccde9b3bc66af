"""dos team add."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any

import click

from dos_proto.v1.competition_pb2 import Invited, Member
from dos_proto.v1.referee_pb2 import ImportRosterResponse
from dos_referee.errors import UserError
from dos_referee.protocol.json_form import as_dict
from dos_referee.text import folded, harmless
from dos_sdk.client import Client
from dos_tournaments.cli import options
from dos_tournaments.cli.kit import BY_THE_SITE, install_commands, to_send_with_invitations
from dos_tournaments.cli.output import note, print_columns, print_json
from dos_tournaments.cli.questions import confirm
from dos_tournaments.cli.sources import with_client
from dos_tournaments.spreadsheets.roster import Choices, Roster, read_roster, team_named
from dos_tournaments.spreadsheets.roster_headings import is_mail_address
from dos_tournaments.spreadsheets.safe_csv import as_csv
from dos_tournaments.wording.counts import counted

_MAIL_MERGE_COLUMNS = ["name", "email", "team", "public_name", "invitation"]


@click.command(epilog="Example: dos team add roster.csv --dry-run")
@click.argument("teams", nargs=-1, required=True, metavar="NAME_OR_ROSTER...")
@click.option("--dry-run", is_flag=True, help="Only show who would be in which team.")
@click.option(
    "--invitations",
    type=options.FILE,
    metavar="FILE",
    help="Invite each member separately, and write a CSV for a mail merge.",
)
@options.division("For the teams that a roster's column Division gives none.")
@click.option("--column", default="", metavar="HEADING", help="The column of teams, or its number.")
@click.option(
    "--public/--private", default=None, help="Publish these names, or a number in place of each."
)
@click.option(
    "--ignore-group",
    multiple=True,
    metavar="GROUP",
    help="A group that is no team, such as 'Tutorial *'. Can be repeated.",
)
@click.option(
    "--empty-cells",
    type=click.Choice(["above", "skip"]),
    help="Whether a row with no team belongs to the team above, or to none.",
)
@click.option("--encoding", default="", metavar="NAME", help="Of a CSV file, such as cp1250.")
@click.option("--sheet", default="", metavar="TITLE", help="Of a workbook that has several.")
@options.yes
@with_client
def add(
    client: Client,
    teams: tuple[str, ...],
    dry_run: bool,
    invitations: Path | None,
    division: str,
    yes: bool,
    as_json: bool,
    **choices: Any,
) -> None:
    """Add teams, by name or from a roster in CSV or xlsx, and invite them.

    An invitation is shown only once. It is good for all of a team's members, unless you give each
    their own with --invitations. Run it again with a newer roster, and it says who has moved.

    Names that may be people's are not published: mail addresses, and those from a roster's column
    that is not headed with Team or Group.
    """
    divisions, kit = client.get_competition()[0].settings.divisions, client.kit()
    roster = _gather(teams, Choices(**choices, has_divisions=bool(divisions)))
    for team in roster.teams:
        team.division = team.division or division
    if divisions and (left := [n.name or n.roster_name for n in roster.teams if not n.division]):
        roster.warnings.append(
            f"No division is given for {'; '.join(left):.500}. Use a column Division, --division, "
            "or `dos team move`."
        )
    for warning in roster.warnings:
        note(warning)
    answer = client.import_roster(roster.teams, dry_run=True)
    doubts = roster.doubts + _losses(answer)
    if not dry_run:
        if doubts:
            confirm("\n".join(doubts), yes)
        with _new_private_file(invitations) if invitations else nullcontext() as file:
            answer = client.import_roster(roster.teams, invite_members=bool(file))
            rows = list(_mail_merge(answer.teams))
            if file and rows:
                install = {"install": "\n".join(install_commands(kit)) or BY_THE_SITE}
                file.write(as_csv([*_MAIL_MERGE_COLUMNS, *install], [n | install for n in rows]))

    people = [member for team in roster.teams for member in team.roster]
    kept = list(dict.fromkeys(cell.heading for member in people for cell in member.cells))
    if as_json:
        print_json(
            as_dict(answer)
            | {"skipped": roster.skipped, "to_confirm": doubts, "kept_columns": kept}
        )
    else:
        _print_teams(answer, dry_run, shows_invitations=not dry_run and not invitations)
        changes = list(_changes(answer, roster, any(map(_is_roster, teams))))
        for sentence in changes + doubts if dry_run else changes:
            print(harmless(sentence))
    _say_who_sees_what(people, kept)
    if dry_run:
        note("This was a dry run. Nothing has changed.")
    else:
        _advise(answer, invitations)
        if any(_mail_merge(answer.teams)):
            note(to_send_with_invitations(kit))


def _is_roster(word: str) -> bool:
    return word.lower().endswith((".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods"))


def _gather(words: Sequence[str], choices: Choices) -> Roster:
    whole = Roster()
    first_in: dict[str, str] = {}  # By each team's name, the file that first had it.
    for word in words:
        if not _is_roster(word):
            whole.teams.append(team_named(word, choices.public))
            continue
        roster = read_roster(Path(word), choices)
        for team in roster.teams:
            name = team.name or team.roster_name
            if (first := first_in.setdefault(folded(name), word)) != word:
                whole.doubts.append(f"{name!r} in {first} and in {word} become one team.")
        whole.teams += roster.teams
        whole.skipped += roster.skipped
        whole.doubts += roster.doubts
        whole.warnings += roster.warnings
    return whole


def _losses(planned: ImportRosterResponse) -> list[str]:
    """Warnings of what a roster of another class, or of only a few students, would undo."""
    removed = [move for move in planned.moves if not move.to_team]
    doubts = [
        f"{_person(move.member)} is not listed, and loses their invitation to {move.from_team}."
        for move in removed
        if move.member.invited
    ]
    newcomers = Counter(move.to_team for move in planned.moves)
    shrunk = {move.from_team for move in removed}
    for team in planned.teams:
        name = team.roster_name or team.team
        if name in shrunk and newcomers[name] == len(team.roster) > 0:
            doubts.append(f"All members of {name} are replaced, and the new ones get its versions.")
    return doubts


@contextmanager
def _new_private_file(path: Path) -> Iterator[IO[str]]:
    """Opens a new file that only its owner can read, and removes it if it stays empty.

    It is made before the invitations are, since they cannot be shown a second time.
    """
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    except FileExistsError:
        raise UserError(
            f"{path} exists, and may hold invitations that cannot be shown again. Name a new file."
        ) from None
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8", newline="") as file:
            yield file
    finally:
        if not path.stat().st_size:
            path.unlink()


def _mail_merge(teams: Sequence[Invited]) -> Iterator[dict[str, str]]:
    """A row for each invitation that was just made."""
    for team in teams:
        name = team.roster_name or team.team
        for holder in [Member(name=name, invitation=team.invitation), *team.roster]:
            if holder.invitation:
                texts = [holder.key, *(cell.value for cell in holder.cells), holder.name]
                address = next((each for each in texts if is_mail_address(each)), "")
                values = holder.name, address, name, team.team, holder.invitation
                yield dict(zip(_MAIL_MERGE_COLUMNS, values, strict=True))


def _print_teams(answer: ImportRosterResponse, dry_run: bool, shows_invitations: bool) -> None:
    def invitation(team: Invited) -> str:
        if not team.invitation and any(member.invited for member in team.roster):
            return "(its members have their own)"
        return team.invitation or "(it has one; `dos team reinvite` replaces it)"

    new, teams = set(answer.new_teams if dry_run else ()), answer.teams
    columns = {
        "Team": [each.team or "(a number)" for each in teams],
        "Added as": [each.roster_name for each in teams],
        "New": ["yes" if (each.roster_name or each.team) in new else "" for each in teams],
        "Members": ["; ".join(member.name for member in each.roster) for each in teams],
        "Invitation": [invitation(each) if shows_invitations else "" for each in teams],
    }
    shown = {heading: cells for heading, cells in columns.items() if any(cells)}
    print_columns(list(shown), zip(*shown.values(), strict=True))


def _changes(answer: ImportRosterResponse, roster: Roster, has_a_file: bool) -> Iterator[str]:
    for person in roster.skipped:
        yield f"Skipped, with no team: {person}."
    for move in answer.moves:
        if not move.to_team:
            yield f"{_person(move.member)} is no longer listed, and has left {move.from_team}."
        elif move.from_team:
            yield f"{_person(move.member)} moved from {move.from_team} to {move.to_team}."
        else:
            yield f"{_person(move.member)} is new in {move.to_team}."
    if answer.unlisted_teams and has_a_file:
        yield (
            f"No longer listed: {'; '.join(answer.unlisted_teams)}. "
            "A team stays until `dos team erase` removes it."
        )


def _say_who_sees_what(people: Sequence[Member], kept: Sequence[str]) -> None:
    if not people:
        return
    headings = "; ".join(heading or "(no heading)" for heading in kept)
    note(f"A team is told only its members' names. Kept for you alone are the columns {headings}.")
    if unnamed := sum(member.unnamed for member in people):
        note(
            f"The roster has no name for {unnamed:,} of {len(people):,} students, so their teams "
            "are told nothing of them. Names come from a column such as Name."
        )


def _advise(answer: ImportRosterResponse, invitations: Path | None) -> None:
    if invitations and (rows := list(_mail_merge(answer.teams))):
        note(f"Wrote {counted(len(rows), 'new invitation')} to {invitations}.")
        if unaddressed := [row["name"] for row in rows if not row["email"]]:
            note(f"The roster has no mail address for {'; '.join(unaddressed):.500}.")
    elif invitations:
        note(f"Everyone has an invitation already, so {invitations} was not written.")
    elif without := [
        member.name
        for team in answer.teams
        if not team.invitation and any(each.invited for each in team.roster)
        for member in team.roster
        if not member.invited
    ]:
        note(f"To invite {'; '.join(without)}, run this again with --invitations FILE.")
    if left := {m.from_team: None for m in answer.moves if m.from_team and not m.member.invited}:
        note(
            f"Those who left may still know the shared invitation of {'; '.join(left)}. "
            "`dos team reinvite` replaces it."
        )
    if any(each.roster_name in answer.new_teams for each in answer.teams):
        note("The site shows only the column Team. A team or you can change it: dos team rename")


def _person(member: Member) -> str:
    return f"{member.name} ({member.key})" if member.key not in ("", member.name) else member.name
