"""The news as an Atom feed (RFC 4287): one for the site, and one for a copy of each competition."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple
from uuid import NAMESPACE_URL, uuid5

from dos_tournaments.results import Snapshot
from dos_tournaments.results.bulletin import Bulletin
from dos_tournaments.results.news import Item, news_of
from dos_tournaments.site.addresses import FEED, competition_path, own_feed, tournament_folder
from dos_tournaments.site.front_pages import Section
from dos_tournaments.site.rendering import render
from dos_tournaments.site.writer import File

_MOST_ENTRIES = 50
_NOT_IN_XML = re.compile("[\ufffe\uffff]")  # The host's texts have no control characters.


class _Entry(NamedTuple):
    id: str
    competition: str
    item: Item
    link: str  # Relative, since a site does not know its own address.


def feeds(snapshot: Snapshot, sections: Sequence[Section]) -> Iterator[File]:
    by_key = {key: section for section in sections if (key := section.bulletin.competition)}
    bulletins = {key: section.bulletin for key, section in by_key.items()}
    for key, section in by_key.items():
        # A download always waits for a whole build.
        yield File(
            own_feed(key), section.stamp, partial(_feed, snapshot, {key: bulletins[key]}), True
        )
    yield File(FEED, [each.stamp for each in by_key.values()], partial(_feed, snapshot, bulletins))


def _feed(snapshot: Snapshot, bulletins: dict[int, Bulletin]) -> str:
    entries = [
        _Entry(_urn(bulletin, item.key), bulletin.name, item, _link(key, item))
        for key, bulletin in bulletins.items()
        for item in news_of(snapshot, key)
    ]
    entries.sort(key=lambda entry: -entry.item.at)
    oldest, *others = sorted(bulletins.values(), key=lambda each: each.created_at)
    page = render(
        FEED,
        "feed.xml",
        id=_urn(oldest, "feed"),
        title="DOS Arena" if others else oldest.name,
        updated=entries[0].item.at if entries else oldest.created_at,
        entries=entries[:_MOST_ENTRIES],
    )
    return _NOT_IN_XML.sub("\ufffd", page.text)


def _link(competition: int, item: Item) -> str:
    if item.tournament:
        return f"{tournament_folder(item.tournament)}/index.html"
    return competition_path(competition)


def _urn(bulletin: Bulletin, key: str) -> str:
    """An id that never changes, and that no other server's feed has."""
    return uuid5(NAMESPACE_URL, f"dos-arena:{bulletin.created_at!r}/{key}").urn
