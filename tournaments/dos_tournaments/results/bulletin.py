"""A competition's news: its deadline, the host's words, and who has uploaded."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from sqlmodel import Session, col, select

from dos_proto.v1.competition_pb2 import Announcement, Settings
from dos_tournaments.site.addresses import competition_path, projector_path
from dos_tournaments.store.competitions import announcements_of, settings_of
from dos_tournaments.store.models import Competition
from dos_tournaments.store.stages import commitments
from dos_tournaments.store.upload_times import Upload, recent_uploads
from dos_tournaments.store.visibility import final_to_come

_UPLOADS = 6


@dataclass(frozen=True)
class Bulletin:
    competition: int | None  # None for what was played outside any.
    name: str
    settings: Settings
    announcements: list[Announcement]
    uploads: list[Upload]
    # While the final's results are still to come, the hash of each of its stages' secrets.
    final_hashes: Sequence[str] = ()

    @property
    def link(self) -> str:
        return competition_path(self.competition) if self.competition else ""

    @property
    def projector(self) -> str:
        return projector_path(self.competition)

    @property
    def zone(self) -> str:
        return self.settings.time_zone


def read_bulletins(session: Session) -> dict[int | None, Bulletin]:
    """By competition, the newest first. The last one is for what was played outside any."""
    found: dict[int | None, Bulletin] = {}
    for each in session.exec(select(Competition).order_by(col(Competition.id).desc())).all():
        settings = settings_of(each)
        uploads = recent_uploads(session, each.id, settings.deadline.seconds, _UPLOADS)
        final = final_to_come(session, each, time.time())
        hashes = commitments(session, final.id) if final else []
        found[each.id] = Bulletin(
            each.id, each.name, settings, announcements_of(each), uploads, hashes
        )
    found[None] = Bulletin(None, "", Settings(), [], [])
    return found
