"""A team's commands."""

import platform
import sys
from collections.abc import Iterator
from contextlib import suppress
from difflib import get_close_matches
from itertools import islice

import click
from grpc import StatusCode

from dos_proto.v1 import competition_pb2 as messages
from dos_proto.v1.competition_pb2 import Invited
from dos_proto.v1.referee_pb2 import GetStatusResponse
from dos_referee.commands_to_type import command_line, quoted
from dos_referee.errors import UserError
from dos_referee.protocol.json_form import as_dict
from dos_referee.protocol.messages import read_rules
from dos_referee.text import folded, harmless
from dos_sdk.client import Client, Packed, ServerError
from dos_sdk.invitation import Invitation
from dos_tournaments.cli import options
from dos_tournaments.cli.author.challenge import challenge_in_words, latest_challenges_against
from dos_tournaments.cli.author.changes import changes_since_last_look
from dos_tournaments.cli.author.file_list import files_in_words, withheld_in_words
from dos_tournaments.cli.author.rating import (
    final_in_words,
    follow_rating,
    outcome_in_words,
    place_in_words,
    rating_in_words,
)
from dos_tournaments.cli.author.versions import identity_in_words
from dos_tournaments.cli.deadlines import deadlines_in_words
from dos_tournaments.cli.forfeits import first_forfeit_in_words, forfeits_among, quoted_log
from dos_tournaments.cli.hosts_words import print_hosts_words
from dos_tournaments.cli.login import log_in
from dos_tournaments.cli.output import in_columns, note, print_json, report
from dos_tournaments.cli.questions import choose, confirm
from dos_tournaments.cli.server_client import ServerClient
from dos_tournaments.cli.sources import connect, with_client
from dos_tournaments.wording.results import (
    interval_in_words,
    label,
    places_in_words,
    state_of,
    upper_first,
)
from dos_tournaments.wording.times import local_time

_SHOWN = 10
_ANNOUNCEMENTS_SHOWN = 3


@click.command(epilog="Example: dos join dos://TOKEN@arena.example.org:7433")
@click.argument("invitation")
@click.option("--team", metavar="NAME", help="With a competition's link: your new team's name.")
@click.option(
    "--contact", metavar="TEXT", help="Likewise: a mail address, which only the host sees."
)
@options.division("Likewise: your team's division, if the competition has any.")
def join(invitation: str, team: str | None, contact: str | None, division: str) -> None:
    """Join a competition, with the invitation from its host. All later commands use it."""
    with Client(invitation) as client:
        role = "the host" if client.is_host() else _own_team(client)
        if not role:
            if not team:
                raise UserError("That is a competition's link. Name your new team with --team.")
            invited = _sign_up(client, team, contact, division)
            invitation = invited.invitation
            role = f"{invited.team}. Your teammates join with {invitation}"
    log_in(Invitation.parse(invitation))
    print(f"You have joined as {role}")
    # Asking for the competition keeps it. A host may have none, or several.
    with suppress(ServerError), connect(invitation, "") as client:
        competition, _ = client.get_competition()
        rules = read_rules(competition.settings.rules)
        note(f"Games at home now have the rules and limits of {competition.name}: {rules}.")
        if team and competition.settings.approve_teams:
            note("You can submit once the host has approved your team. `dos status` says when.")


def _sign_up(client: Client, team: str, contact: str | None, division: str) -> Invited:
    """Makes a team. In a terminal, it asks for what the flags have not said."""
    if sys.stdin.isatty():
        if contact is None:
            contact = click.prompt("How can the host reach you? Only the host sees it", err=True)
        if not division and (divisions := client.get_competition()[0].settings.divisions):
            division = choose("The competition has divisions.", divisions, "--division")
    return client.join(team, contact=contact or "", division=division)


def _own_team(client: Client) -> str:
    """Names the invitation's team and competition. It is "" for a link, which has no team."""
    try:
        status = client.status()
    except ServerError as refusal:
        if refusal.code is StatusCode.PERMISSION_DENIED:
            return ""
        raise
    return f"{status.team.name}, in {status.competition.name}."


@click.command(epilog='Example: dos submit mybot.py -m "Keeps its wild cards"')
@click.argument("bot")
@click.option(
    "-m",
    "--message",
    default="",
    metavar="TEXT",
    help="What changed, in up to 200 characters. Only your team and the host see it.",
)
@options.team
@click.option(
    "--rating/--no-rating",
    default=None,
    help="Whether to go on to the rating on the ladder.  [default: only on a terminal]",
)
@with_client
def submit(
    client: Client, bot: str, message: str, team: str, rating: bool | None, as_json: bool
) -> None:
    """Upload a bot, and follow its trial. Only a version that passes becomes your entry.

    On a terminal, if the competition has a ladder, this goes on to show the new rating.
    """
    is_new = team and not _has_team(client, team)
    if is_new and sys.stdin.isatty() and (similar := _similar_team(client, team)):
        confirm(f"There is a team {similar}, but no {team}. This adds {team} as a new team.", False)
    submission = client.submit(bot, team, _show_files, message=message)
    if is_new:
        note(f"There was no team {team}, so it has been added. `dos team erase` removes it.")
    uploaded = f"Uploaded as version {submission.version} of {submission.team}."
    note("\n  ".join([uploaded, *identity_in_words(submission)]))
    if submission.version == 1 and not client.competition and not team:
        _say_where_it_went(client.get_competition()[0])
    if displaced := submission.displaced_version:
        age = "newer " if displaced > submission.version else ""
        note(
            f"You have sent these files before, so version {submission.version} takes the place of "
            f"the {age}version {displaced}. To undo that, run `dos revert {displaced}`."
        )
    submission = _follow_trial(client, submission, bot, as_json)
    submission.displaced_version = displaced
    entry = _is_the_entry(submission) if submission.is_entry else "A later version is the entry."
    outcome = f"Passed. {entry}"
    rating = sys.stdout.isatty() if rating is None else rating
    if submission.is_entry and rating and client.get_competition()[0].settings.ladder:
        (note if as_json else print)(outcome)
        rated = follow_rating(client, submission, submission.team)
        if rated.team.entry == submission.version and rated.HasField("ladder_standing"):
            submission.rating.CopyFrom(rated.ladder_standing)
        outcome = outcome_in_words(rated) if rated.team.entry else "`dos status` shows its rating."
        outcome += _forfeit_on_the_ladder(client, rated, bot)
    report(submission, outcome, as_json)


def _say_where_it_went(competition: messages.Competition) -> None:
    if competition.others:
        earlier = competition.others[0].name
        note(f"{earlier} takes no more uploads from you, so this is for {competition.name}.")


def _show_files(packed: Packed) -> None:
    note(f"Submitting to {packed.competition}.\nIt has {files_in_words(packed.sizes)}")
    if packed.withheld:
        note(withheld_in_words(packed.withheld))


def _is_the_entry(version: messages.Submission) -> str:
    return f"Version {version.version} is now the entry of {version.team} in {version.competition}."


def _forfeit_on_the_ladder(client: Client, now: GetStatusResponse, bot: str = "BOT") -> str:
    if not (now.ladder_standing.forfeits or now.not_working) or not now.team.entry:
        return ""
    return first_forfeit_in_words(
        client, now.ladder.id, now.team.name, ["--remote"], now.team.entry, bot
    )


def _follow_trial(
    client: Client, submission: messages.Submission, bot: str, as_json: bool
) -> messages.Submission:
    """Shows a trial's progress, and returns the passed version. A failure ends the command."""
    said = ""
    if submission.state == messages.SUBMISSION_STATE_WAITING:
        note("Waiting for its trial, which goes ahead even if you press Ctrl-C.")
    for submission in client.follow_submission(submission.id):  # noqa: B020
        if (progress := _progress_of(submission)) not in ("", said):
            note(said := progress)
    if submission.state == messages.SUBMISSION_STATE_FAILED:
        if log := quoted_log(submission.log):
            team = [submission.team] if client.is_host() else []
            logs = command_line(["dos", "logs", *team, "--version", submission.version])
            note(f"The end of `{logs}`:\n{log}")
        lines = [f"Failed. {submission.reason}", *_other_python(client, submission.log)]
        lines.append(f"To repeat its trial at home: {command_line(['dos', 'check', bot])}")
        if client.status(submission.team).team.entry:
            lines.append(f"Your entry in {submission.competition} is unchanged.")
        else:
            lines.append(f"{submission.team} has no entry in {submission.competition} yet.")
        report(submission, "\n".join(lines), as_json)
        sys.exit(1)
    return submission


def _other_python(client: Client, log: str) -> Iterator[str]:
    """Says so if a Python bot failed on another Python than the one that its author has."""
    if "Error: " in log and '  File "' in log:
        on_server = client.get_competition()[1].languages["Python"]
        at_home = platform.python_version()
        if on_server.split(".")[:2] != at_home.split(".")[:2]:
            yield f"The server has Python {on_server}, and you have {at_home}."


def _progress_of(submission: messages.Submission) -> str:
    if submission.state == messages.SUBMISSION_STATE_WAITING and submission.reason:
        return submission.reason
    if submission.queue_place:
        return f"It is number {submission.queue_place} in the queue."
    if submission.state == messages.SUBMISSION_STATE_BUILDING:
        return "Building."
    if submission.state == messages.SUBMISSION_STATE_PLAYING:
        return f"Its trial: {submission.trial_games_played} of {submission.trial_games} parts done."
    return ""


def _has_team(client: Client, name: str) -> bool:
    try:
        client.status(name)
    except ServerError as refusal:  # Any other refusal is for the upload to report or outlast.
        return refusal.code is not StatusCode.NOT_FOUND
    return True


def _similar_team(client: Client, name: str) -> str:
    names = {
        folded(known): known for each in client.teams() for known in (each.name, each.roster_name)
    }
    closest = get_close_matches(folded(name), names, n=1)
    return names[closest[0]] if closest else ""


@click.command(epilog="Example: dos revert 3")
@click.argument("version", type=options.COUNT)
@options.team
@with_client
def revert(client: Client, version: int, team: str, as_json: bool) -> None:
    """Make an earlier version your entry again."""
    chosen = client.choose_version(version, team)
    if chosen.state == messages.SUBMISSION_STATE_WAITING:
        note("The competition's settings have changed since its trial, so it gets another.")
        chosen = _follow_trial(client, chosen, "BOT", as_json)
    report(chosen, _is_the_entry(chosen), as_json)


@click.command(epilog="Example: dos status")
@options.team
@with_client
def status(client: ServerClient, team: str, as_json: bool) -> None:
    """Show your versions, your rank and your forfeits.

    It begins with what has changed since you last ran it on this machine.
    """
    now, versions = client.status(team), list(client.submissions(team))
    name, line, settings = now.team.name, now.standing, now.competition.settings
    lost = []
    if line.forfeits and not now.tournament.expired:
        lost = list(islice(client.games(now.tournament.id, name, True), _SHOWN))
    challenges = latest_challenges_against(client, name)
    changes = changes_since_last_look(client.memory_of_status(team), now, versions, challenges)
    if as_json:
        print_json(
            as_dict(now)
            | {"versions": list(map(as_dict, versions)), "forfeits": list(map(as_dict, lost))}
            | {"challenges_against": list(map(as_dict, challenges)), "changes": changes}
        )
        return

    print(*map(harmless, _heading(now)), sep="\n")
    if changes:
        print(
            "\nSince you last looked:", *(harmless(f"  {each}") for each in changes), "", sep="\n"
        )
    for sentence in deadlines_in_words(now):
        print(sentence)
    print(f"Submissions left: {now.submissions_left} of {settings.submissions_per_day} a day.\n")
    if versions:
        _print_versions(versions, now)
    else:
        print("No version yet. Send one with `dos submit BOT`.")
    if now.not_working:
        print(harmless(f"\n{now.not_working}"))
        if not now.team.entry:
            print("You have no entry now. Submit a version that passes.")
    elif now.HasField("ladder_standing") or now.ladder.frozen:
        print(f"\n{place_in_words(now)}")
    if forfeit := _forfeit_on_the_ladder(client, now):
        print(forfeit)
    if awaited := final_in_words(now):
        print(f"\n{awaited}")
    if now.HasField("standing"):
        played = now.tournament
        print(
            f"\n{upper_first(label(played))}: {places_in_words(line, len(played.bots))}, "
            f"{line.elo:.0f} Elo ({interval_in_words(line)}). It won {line.wins:,} of "
            f"{line.games:,} games, and forfeited {line.forfeits:,}."
        )
    for game in lost:
        own = next(each for each in game.forfeits if game.bots[each.seat] == name)
        print(f"  Game {game.id}, step {own.step + 1}: {own.reason}")
    if lost:
        first = next(forfeits_among(lost, now.tournament.id, name))
        print(first.in_words(client, ["--remote"]))
    if challenges:
        print("\nThe latest challenges against you. `dos challenge` lists them all.")
    for each in challenges:
        print(harmless(f"  {challenge_in_words(each)}"))
    print_hosts_words(now.competition, _ANNOUNCEMENTS_SHOWN)


def _heading(now: GetStatusResponse) -> Iterator[str]:
    team, competition = now.team, now.competition
    division = f", division {team.division}" if team.division else ""
    out = ": disqualified" if team.disqualified else ""
    yield f"{team.name} in {competition.name}{division}{out}"
    if team.disqualification_reason:
        yield f"The reason: {team.disqualification_reason}"
    if team.awaits_approval:
        yield "You can submit once the host has approved your team."
    if competition.closed:
        yield "The competition is closed. You can still read your results and versions."
    for other in competition.others:
        takes = ", which takes uploads" if other.takes_uploads else ""
        yield f"You are also in {other.name}{takes}: add --competition {quoted(other.name)}"


def _print_versions(versions: list[messages.Submission], now: GetStatusResponse) -> None:
    on_ladder = any(each.HasField("rating") for each in versions)

    def row(each: messages.Submission) -> list[object]:
        uploaded = local_time(each.uploaded_at.seconds, now.competition.settings.time_zone)
        state = "entry" if each.is_entry else state_of(each)
        cells = [each.version, uploaded, each.bundle[:8], state]
        if on_ladder:
            cells.append(rating_in_words(each.rating) if each.HasField("rating") else "")
        if each.reason and each.reason in now.not_working:
            return [*cells, "see below"]
        return [*cells, each.reason or (_progress_of(each) if each.queue_place else "")]

    rating = ["On the ladder"] if on_ladder else []
    header, *rows = in_columns(
        [">Version", "Uploaded", "Hash", "State", *rating, ""], map(row, versions)
    )
    print(header)
    for line, version in zip(rows, versions, strict=True):
        print(line)
        for words in identity_in_words(version, versions):
            print(harmless(f"{'':{header.index('Uploaded')}}{words}"))
