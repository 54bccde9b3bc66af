"""Competitions, with their settings and their host's announcements."""

import json
from functools import lru_cache

from google.protobuf.json_format import Parse
from google.protobuf.timestamp_pb2 import Timestamp
from sqlmodel import Session, col, select

from dos_proto.v1.competition_pb2 import Announcement, Settings
from dos_referee.errors import UserError
from dos_referee.text import checked_name, folded
from dos_tournaments.errors import AlreadyExists, NotFound, OverLimit
from dos_tournaments.store.models import Competition

_MOST_KEPT = 30


def settings_of(competition: Competition) -> Settings:
    return Settings.FromString(_encoded(json.dumps(competition.settings)))


@lru_cache(64)
def _encoded(settings: str) -> bytes:
    """Encodes settings once, since nearly every call needs them and JSON is slow to read."""
    return Parse(settings, Settings()).SerializeToString()


def create(session: Session, name: str) -> Competition:
    name = checked_name(name, "A competition's name")
    if session.exec(select(Competition).where(Competition.folded_name == folded(name))).first():
        raise AlreadyExists(f"There is a competition named {name} already.")
    competition = Competition(name=name, folded_name=folded(name), settings={})
    session.add(competition)
    session.flush()
    return competition


def find(session: Session, name: str) -> Competition:
    """An empty name means the only one, or the only one that is not closed."""
    every = session.exec(select(Competition).order_by(col(Competition.id))).all()
    if not every:
        raise NotFound("There is no competition yet. The host opens one: dos competition create")
    named = [each for each in every if not name or each.folded_name == folded(name)]
    if not name:
        named = [each for each in every if not each.closed] or named
    names = ", ".join(each.name for each in every[:50])
    if not named:
        raise NotFound(f"There is no competition {name!r:.60}. There are: {names}.")
    if len(named) > 1:
        raise UserError(f"Say which competition, with --competition. There are: {names}.")
    return named[0]


def announcements_of(competition: Competition) -> list[Announcement]:
    """The competition's announcements, newest first."""
    return [
        Announcement(
            number=each["number"], text=each["text"], posted_at=Timestamp(seconds=each["at"])
        )
        for each in competition.announcements or ()
    ]


def post_announcement(competition: Competition, text: str, now: float) -> Announcement:
    earlier = competition.announcements or []
    if len(earlier) >= _MOST_KEPT:
        raise OverLimit(
            f"A competition shows at most {_MOST_KEPT} announcements. Take the oldest back first: "
            f"dos competition announce --withdraw {earlier[-1]['number']}"
        )
    competition.last_announcement += 1
    new = {"number": competition.last_announcement, "text": text, "at": int(now)}
    competition.announcements = [new, *earlier]
    return announcements_of(competition)[0]


def withdraw_announcement(competition: Competition, number: int) -> None:
    posted = competition.announcements or []
    if all(each["number"] != number for each in posted):
        raise NotFound(f"There is no announcement {number}. `dos competition show` lists them.")
    competition.announcements = [each for each in posted if each["number"] != number]
