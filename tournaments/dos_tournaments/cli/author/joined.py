"""The competition that an author's commands play for, from its server or else as it was kept."""

from dataclasses import dataclass

from dos_proto.v1.competition_pb2 import Competition, Software
from dos_referee.limits import Limits
from dos_referee.protocol.messages import read_limits, read_rules
from dos_referee.rules.settings import Rules
from dos_sdk.login import has_joined, invitation_of
from dos_tournaments.cli.output import note

_SECONDS_TO_RENEW = 2  # With a copy at hand, nobody should wait for a server that is away.


@dataclass(frozen=True)
class Joined:
    name: str
    rules: Rules
    limits: Limits
    software: Software | None
    is_renewed: bool = True

    @staticmethod
    def of(competition: Competition, software: Software, is_renewed: bool = True) -> "Joined":
        rules, limits = competition.settings.rules, competition.settings.limits
        known = software if software.languages else None
        return Joined(competition.name, read_rules(rules), read_limits(limits), known, is_renewed)


def joined_competition(server: str | None, name: str, wanted: bool | None) -> Joined | None:
    """The competition that the user has joined, or None.

    `wanted` is True for --joined, which takes no kept copy, and False for --no-joined.
    """
    if wanted is False or not (wanted or name or has_joined(server)):
        return None
    # Only here, so that an author with no server does without grpc.
    from dos_sdk.connection import CALL_SECONDS, ServerError
    from dos_tournaments.cli.server_client import KeptCompetition, ServerClient

    invitation = invitation_of(server)
    copy = KeptCompetition(invitation, name)
    kept = None if wanted else copy.read()
    seconds = _SECONDS_TO_RENEW if kept else CALL_SECONDS
    try:
        with ServerClient(str(invitation), name, seconds) as client:
            return Joined.of(*client.get_competition())
    except ServerError as error:
        # The server answered that there is no such competition, or that there are several.
        if error.code.name in ("NOT_FOUND", "INVALID_ARGUMENT"):
            copy.forget()
        elif kept:
            return Joined.of(kept.competition, kept.software, is_renewed=False)
        if wanted or name:
            raise
        note(f"Your competition's rules are not known. {error}")
        return None


def say_whose_rules(joined: Joined | None, is_changed: bool, rules: Rules | str) -> None:
    whose = f"the rules and limits of {joined.name}" if joined else "the default rules and limits"
    changed = ", with your changes" if is_changed else ""
    note(f"Using {whose}{changed}: {rules}.")
    if joined and not joined.is_renewed:
        note("Its server gave none just now, so these are the last that it gave.")
