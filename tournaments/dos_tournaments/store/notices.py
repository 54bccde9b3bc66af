"""What a team is told about a version that has not failed. It is kept as the version's reason."""

from sqlalchemy import update
from sqlmodel import Session, col, select

from dos_tournaments.store.models import Submission, Trial

# These are stored and compared, so a new wording needs a migration.
FILES_LOST = (
    "The server has lost its files, which is not your fault. Submit the same files again, or "
    "after the deadline give them to the host."
)
DOES_NOT_BUILD = (
    "Its build had to be made again, and failed, so it forfeits its games. Its log in the "
    "tournament says why. Submit a version that builds, or choose another."
)
TRIAL_DELAYED = (
    "A fault of the server is holding up its trial. The host has been told, and the server keeps "
    "trying."
)


def of_version(version: Submission) -> str:
    """Why a version failed, or what keeps it from playing. Empty if all is well."""
    if version.state == Trial.FAILED and version.passed_before:
        return f"It failed a new trial after the competition's settings changed. {version.reason}"
    if version.rested_for and not version.reason:
        return (
            f"It forfeited game after game, so it was taken off the ladder. {version.rested_for} "
            "It would still play the final. Submit a mended version, or put this one back with "
            f"`dos revert {version.version}`."
        )
    return version.reason


def of_broken(session: Session, submission_id: int | None) -> str:
    """The same with the version's number, for what `submissions.broken_query` gives."""
    if submission_id is None:
        return ""
    version = session.get_one(Submission, submission_id)
    return f"Version {version.version}: {of_version(version)}"


def post(session: Session, bundle: str, notice: str) -> None:
    """To every team that sent these files."""
    alive = col(Submission.state) != Trial.FAILED
    theirs = update(Submission).where(col(Submission.bundle) == bundle, alive)
    session.execute(theirs.values(reason=notice))


def withdraw(session: Session, bundle: str, notice: str) -> None:
    posted = select(Submission).where(Submission.bundle == bundle, Submission.reason == notice)
    for submission in session.exec(posted).all():
        submission.reason = ""


def bundles_with(session: Session, notice: str) -> set[str]:
    return set(session.exec(select(Submission.bundle).where(Submission.reason == notice)))
