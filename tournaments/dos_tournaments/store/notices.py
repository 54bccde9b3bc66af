"""What a team is told about a version that fails, or cannot play."""

from sqlalchemy import update
from sqlmodel import Session, col, select

from dos_tournaments.store.models import Notice, Submission, Trial
from dos_tournaments.store.submissions import NOT_WITHDRAWN

_WORDS = {
    Notice.FILES_LOST: (
        "The server has lost its files, which is not your fault. Submit the same files again, or "
        "after the deadline give them to the host."
    ),
    Notice.DOES_NOT_BUILD: (
        "Its build had to be made again, and failed, so it forfeits its games. Its log in the "
        "tournament says why. Submit a version that builds, or choose another."
    ),
    Notice.TRIAL_DELAYED: (
        "A fault of the server is holding up its trial. The host has been told, and the server "
        "keeps trying."
    ),
}


def of_version(version: Submission) -> str:
    """Why a version failed, or what keeps it from playing. Empty if all is well."""
    if version.withdrawn:
        return ""
    if version.state == Trial.FAILED and version.passed_before:
        return f"It failed a new trial after the competition's settings changed. {version.reason}"
    if version.notice:
        return _WORDS[version.notice]
    if version.rested_for:
        return (
            f"It forfeited game after game, so it was taken off the ladder. {version.rested_for} "
            "It would still play the final. Submit a mended version, or put this one back with "
            f"`dos revert {version.version}`."
        )
    return version.reason


def of_broken(session: Session, submission_id: int | None) -> str:
    """Says which version no longer works, and why. `submissions.broken_query` gives the id."""
    if submission_id is None:
        return ""
    version = session.get_one(Submission, submission_id)
    return f"Version {version.version}: {of_version(version)}"


def post(session: Session, bundle: str, notice: Notice) -> None:
    """Gives the notice to every version that has these files, unless it failed or is withdrawn."""
    alive = col(Submission.bundle) == bundle, col(Submission.state) != Trial.FAILED
    session.execute(update(Submission).where(*alive, NOT_WITHDRAWN).values(notice=notice))


def withdraw(session: Session, bundle: str, notice: Notice) -> None:
    posted = select(Submission).where(Submission.bundle == bundle, Submission.notice == notice)
    for submission in session.exec(posted).all():
        submission.notice = Notice.NONE


def bundles_with(session: Session, notice: Notice) -> set[str]:
    return set(session.exec(select(Submission.bundle).where(Submission.notice == notice)))
