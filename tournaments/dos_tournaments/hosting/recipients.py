"""The addresses that get a competition's news or its host's alerts, and what each is owed."""

import time
from functools import cache, partial
from importlib.util import find_spec
from typing import NamedTuple

from sqlmodel import Session, select

from dos_proto.v1.competition_pb2 import Settings
from dos_referee.commands_to_type import installing
from dos_referee.errors import UserError
from dos_tournaments.folder import DataFolder
from dos_tournaments.hosting import overview
from dos_tournaments.hosting.access import HOST, token_hash
from dos_tournaments.hosting.alerts import alerts_in
from dos_tournaments.results import THE_PUBLIC, Results
from dos_tournaments.results.news import Item, news_of
from dos_tournaments.store.competitions import settings_of
from dos_tournaments.store.database import Database
from dos_tournaments.store.models import Competition, Recipient
from dos_tournaments.wording.chat import inert, without_mentions

_MOST_ADDRESSES = 10
_STALE_SECONDS = 24 * 3600  # An address that is back after that long gets no older news.
_QUIET_SECONDS = 3600  # An alert that comes and goes is sent no more often.
_WELCOME = {"news_to": "Its news will come here.", "alerts_to": "Its alerts will come here."}


class Letter(NamedTuple):
    key: str
    title: str
    body: str


class Outbox(NamedTuple):
    recipient: tuple[int, str]  # The key of its row.
    address: str
    what: str  # For the log, which must not get the address.
    letters: list[Letter]  # Oldest first.


def check_addresses(settings: Settings) -> None:
    for key in _WELCOME:
        if not (addresses := getattr(settings, key)):
            continue
        if len(addresses) > _MOST_ADDRESSES:
            raise UserError(f"`{key}` can have at most {_MOST_ADDRESSES} addresses.")
        if not find_spec("apprise"):
            raise UserError(f"`{key}` needs Apprise on the server: {installing('apprise')}")
        from apprise import Apprise

        for number, address in enumerate(addresses, 1):
            if Apprise.instantiate(address) is None:
                raise UserError(
                    f"Apprise cannot use address {number} of `{key}`. One looks like "
                    "discord://WEBHOOK_ID/TOKEN or mailtos://USER:PASSWORD@example.org."
                )


def follow_settings(session: Session, competition: Competition, settings: Settings) -> None:
    """Gives each new address a row, and forgets those that have gone."""
    wanted = {_key(key, address) for key in _WELCOME for address in getattr(settings, key)}
    for row in session.exec(select(Recipient).filter_by(competition_id=competition.id)).all():
        if row.key not in wanted:
            session.delete(row)
        wanted.discard(row.key)
    now = int(time.time())  # As announcements have it.
    session.add_all(Recipient(competition_id=competition.id, key=key, since=now) for key in wanted)


def outboxes(folder: DataFolder, now: float) -> list[Outbox]:
    """What each address has yet to be sent."""
    with folder.database.read() as session:
        rows = session.exec(select(Recipient, Competition).join(Competition)).all()
    boxes = []
    items_of = cache(partial(_items, folder, now))
    for row, competition in rows:
        for key in _WELCOME:
            for number, address in enumerate(getattr(settings_of(competition), key), 1):
                if _key(key, address) == row.key:
                    items = items_of(competition.id, competition.name, key)
                    letters = _owed(folder, row, competition.name, items, _WELCOME[key], now)
                    what = f"address {number} of `{key}` in {competition.name}"
                    boxes.append(Outbox((competition.id, row.key), address, what, letters))
    return [box for box in boxes if box.letters]


def mark_sent(database: Database, outbox: Outbox, letter: Letter, now: float) -> None:
    with database.write(announce=False) as session:
        if row := session.get(Recipient, outbox.recipient):
            row.sent = row.sent | {letter.key: now}


def _items(folder: DataFolder, now: float, competition: int, name: str, key: str) -> list[Item]:
    if key == "alerts_to":
        return list(alerts_in(overview.get(folder, HOST, name), now))
    with Results(folder.database, audience=THE_PUBLIC).snapshot() as snapshot:
        return news_of(snapshot, competition)[::-1]


def _owed(
    folder: DataFolder, row: Recipient, name: str, items: list[Item], welcome: str, now: float
) -> list[Letter]:
    """The letters that are new to a recipient. It forgets the alerts that no longer hold."""
    items = [Item("welcome", row.since, "DOS Arena", welcome), *items]
    by_key = {_key(item.key): item for item in items}  # Hashed, since a key may name a team.
    if over := {
        key for key, at in row.sent.items() if key not in by_key and now > at + _QUIET_SECONDS
    }:
        with folder.database.write(announce=False) as session:
            if stored := session.get(Recipient, (row.competition_id, row.key)):
                stored.sent = {key: at for key, at in stored.sent.items() if key not in over}
    return [
        Letter(
            key,
            inert(f"{name}: {item.title}"),
            without_mentions(item.text) if item.is_by_host else inert(item.text),
        )
        for key, item in by_key.items()
        if key not in row.sent and item.at >= max(row.since, now - _STALE_SECONDS)
    ]


def _key(*parts: str) -> str:
    return token_hash(repr(parts))[:16]
