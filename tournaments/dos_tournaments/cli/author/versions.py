"""A team's stored versions: dos download, dos withdraw, version:3, and what tells them apart."""

import atexit
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import mkdtemp

import click
from click.core import ParameterSource

from dos_proto.v1.competition_pb2 import SUBMISSION_STATE_WITHDRAWN, Submission
from dos_referee.errors import UserError
from dos_sdk.client import Client
from dos_tournaments.cli import options
from dos_tournaments.cli.output import note, report
from dos_tournaments.cli.questions import confirm
from dos_tournaments.cli.sources import connect, with_client

_PARAMS_SHOWN = 6


@click.command(epilog="Example: dos download 3 --out old")
@click.argument("version", type=options.COUNT)
@options.out_folder
@options.team
@with_client
def download(client: Client, version: int, out: Path, team: str, as_json: bool) -> None:
    """Get a version's files back. The folder must be new or empty.

    Only to play it, you need no folder: give version:3 to any command, in place of a bot.
    """
    saved = client.download_version(version, out, team)
    lines = [f"Saved version {version} of {saved.team} in {out}.", *identity_in_words(saved)]
    report(saved, "\n  ".join(lines), as_json)


@click.command(epilog="Example: dos withdraw 3")
@click.argument("version", type=options.COUNT)
@options.team
@options.yes
@with_client
def withdraw(client: Client, version: int, team: str, yes: bool, as_json: bool) -> None:
    """Remove a version's files from the server, for good.

    Its games and ratings stay. Your entry cannot be withdrawn, nor a version that a tournament
    needs.
    """
    doomed = next((each for each in client.submissions(team) if each.version == version), None)
    if doomed is None:
        raise UserError(f"There is no version {version}. `dos status` lists the versions.")
    if not (doomed.is_entry or doomed.state == SUBMISSION_STATE_WITHDRAWN):  # Those are refused.
        message = f' ("{doomed.message}")' if doomed.message else ""
        confirm(
            f"This removes the files and the trial log of version {version} of {doomed.team}"
            f"{message}, for good.",
            yes,
        )
    withdrawn = client.withdraw_version(version, team)
    done = f"Version {version} of {withdrawn.team} is withdrawn. Its games and ratings stay."
    report(withdrawn, done, as_json)


def fetch_as_a_bot(command: click.Context, version: int) -> Path:
    """Downloads a version from the command's server, into a folder that lasts as long as we run."""
    # Not only as long as the command, since the traceback of `dos debug` quotes the source.
    folder = Path(mkdtemp(prefix="dos-version-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    with connect(command.params["server"], command.params["competition"]) as client:
        if client.is_host():
            raise UserError(
                "The host has no versions. Get a team's with "
                f"`dos download {version} --team NAME --out DIR`, and name that folder."
            )
        fetched = client.download_version(version, folder / "bot")
    downloaded = f"Downloaded version {version} of {fetched.team} in {fetched.competition}."
    note("\n  ".join([downloaded, *identity_in_words(fetched)]))
    if command.get_parameter_source("server") is ParameterSource.COMMANDLINE:
        note(f"Add the same --server to any other command that names version:{version}.")
    return folder / "bot"


def identity_in_words(version: Submission, others: Sequence[Submission] = ()) -> Iterator[str]:
    """A line with its message, and one with its sender, commit and parameters, if it has any."""
    if version.message:
        yield f'"{version.message}"'
    facts = []
    if version.sender:
        facts.append(f"by {version.sender}{' (unverified)' if version.sender_is_claimed else ''}")
    if version.git_commit:
        changes = " with uncommitted changes" if version.uncommitted_changes else ""
        facts.append(f"commit {version.git_commit[:7]}{changes}")
    if version.params:
        facts.append(_params_in_words(version, others))
    if facts:
        yield "; ".join(facts)


def _params_in_words(version: Submission, others: Sequence[Submission]) -> str:
    """A few of its parameters. Those that differ between the versions come first."""

    def is_same_in_all(name: str) -> bool:
        return all(
            other.params.get(name) == version.params[name] for other in others if other.params
        )

    names = sorted(sorted(version.params), key=is_same_in_all)
    shown = ",".join(f"{name}={version.params[name]}" for name in sorted(names[:_PARAMS_SHOWN]))
    more = len(names) - _PARAMS_SHOWN
    return f"{shown} and {more} more" if more > 0 else shown
