"""A competition's rules and limits, kept on this machine so that commands have them offline."""

import hashlib
from contextlib import suppress
from pathlib import Path

from google.protobuf.message import DecodeError

from dos_proto.v1.competition_pb2 import Competition, Settings, Software
from dos_proto.v1.referee_pb2 import GetCompetitionResponse
from dos_referee.text import folded
from dos_sdk.invitation import Invitation
from dos_tournaments.cli.login import login_file
from dos_tournaments.whole_files import write_secret


class KeptCompetition:
    """What a server last said to this invitation. `name` is for a host that has several."""

    def __init__(self, invitation: Invitation, name: str) -> None:
        key = hashlib.sha256(f"{invitation.token} {folded(name)}".encode()).hexdigest()
        self._file: Path = login_file().with_name("competitions") / key

    def read(self) -> GetCompetitionResponse | None:
        with suppress(OSError, DecodeError):
            kept = GetCompetitionResponse.FromString(self._file.read_bytes())
            if kept.competition.name:
                return kept
        return None

    def renew(self, competition: Competition, software: Software | None = None) -> None:
        """Keeps the competition's rules and limits. Without `software`, the old list stays."""
        old = self.read()
        settings = Settings(rules=competition.settings.rules, limits=competition.settings.limits)
        new = GetCompetitionResponse(
            competition=Competition(name=competition.name, settings=settings),
            software=software or (old.software if old else None),
        )
        if new != old:
            with suppress(OSError):  # A service may have no home.
                write_secret(self._file, new.SerializeToString())

    def forget(self) -> None:
        with suppress(OSError):
            self._file.unlink()
