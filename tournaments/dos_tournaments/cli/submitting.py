"""A team's commands."""

import sys

import click

from dos_tournaments.cli import options


@click.command(epilog="Example: dos join dos://TOKEN@arena.example.org:7433")
@click.argument("invitation")
def join(invitation: str) -> None:
    """Remember a server's invitation for all later commands."""
    from dos_sdk.invitation import Invitation
    from dos_tournaments.cli.login import login_file, save_login

    save_login(Invitation.parse(invitation))
    print(f"Saved in {login_file()}.")


@click.command(epilog="Example: dos submit mybot.py")
@click.argument("bot")
@click.option("--team", default="", metavar="NAME", help="For the host: whose bot it is.")
@options.server
@options.as_json
def submit(bot: str, team: str, server: str | None, competition: str, as_json: bool) -> None:
    """Upload a bot, and wait for its trial games."""
    from dos_proto.v1 import competition_pb2 as messages
    from dos_tournaments.cli.login import connect
    from dos_tournaments.cli.output import note, print_json

    with connect(server, competition) as client:
        submission = client.submit(bot, team)
        note(f"Uploaded version {submission.version} of {submission.team}.")
        for submission in client.follow_submission(submission.id):  # noqa: B020
            if submission.state == messages.SUBMISSION_STATE_BUILDING:
                note("Building.")
            elif submission.state == messages.SUBMISSION_STATE_PLAYING:
                note(f"Trial games: {submission.trial_games_played} of {submission.trial_games}.")
    passed = submission.state == messages.SUBMISSION_STATE_PASSED
    if as_json:
        print_json(submission)
    elif passed:
        print(f"Passed. Version {submission.version} is now the entry of {submission.team}.")
    else:
        note(submission.log)
        print(f"Failed. {submission.reason}")
    sys.exit(0 if passed else 1)


COMMANDS = [join, submit]
