"""What tells a team's versions apart: a message, who sent it, and its git commit."""

import re
from dataclasses import dataclass

from sqlmodel import Session

from dos_referee.errors import UserError
from dos_referee.text import is_printable
from dos_tournaments.hosting.access import Caller, Role
from dos_tournaments.store.models import Member, Submission

_MAX_MESSAGE = 200
_MAX_SENDER = 60
_COMMIT = re.compile("[0-9a-f]{40}|[0-9a-f]{64}")


@dataclass(frozen=True)
class Origin:
    """What an upload says about itself. The server can check none of it."""

    message: str = ""
    sender: str = ""
    git_commit: str = ""
    uncommitted_changes: bool = False

    def check(self) -> None:
        if len(self.message) > _MAX_MESSAGE:
            raise UserError(
                f"A message can have {_MAX_MESSAGE} characters, and this one has "
                f"{len(self.message):,}. Shorten it."
            )
        if self.git_commit and not _COMMIT.fullmatch(self.git_commit):
            raise UserError("That is not a git commit. Send its full hash, or none.")

    def record(self, version: Submission, caller: Caller) -> None:
        """Notes it on a new version. The invitation tells who sent it, unless a team shares it."""
        version.sent_by_host, version.member_id = caller.is_host, caller.member_id
        if not (caller.is_host or caller.member_id):
            version.claimed_sender = _plain_line(self.sender[:_MAX_SENDER])
        self.amend(version)

    def amend(self, version: Submission) -> None:
        """For the same files again: takes a new message, and a commit if the old one lacks them."""
        version.message = _plain_line(self.message) or version.message
        if self.git_commit and (version.uncommitted_changes or not version.git_commit):
            version.git_commit = self.git_commit
            version.uncommitted_changes = self.uncommitted_changes


def sender_of(session: Session, version: Submission, reader: Caller) -> str:
    """Who sent the version, in words. A team is not told what stands in for a member's name."""
    if version.sent_by_host:
        return Role.HOST.value
    if version.member_id is None:
        return version.claimed_sender
    member = session.get(Member, version.member_id)
    if member is None or (member.team_id != version.team_id and not reader.is_host):
        return "a former member"
    return "a member" if member.unnamed and not reader.is_host else member.name


def _plain_line(text: str) -> str:
    """The text on one line, without characters that a terminal would obey or hide."""
    line = " ".join(text.split())
    if is_printable(line):
        return line
    return "".join(letter if letter.isprintable() else "\ufffd" for letter in line)
