"""What the site holds: competitions or practice runs, and never both."""

import gc
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from dos_referee.errors import UserError
from dos_sdk.downloads import SITE_MANIFEST
from dos_tournaments.results import THE_PUBLIC, KindName, Results, Snapshot, View
from dos_tournaments.results.bulletin import Bulletin
from dos_tournaments.site.addresses import ASSETS
from dos_tournaments.site.feed import feeds
from dos_tournaments.site.front_pages import Section, front_pages
from dos_tournaments.site.game_page import play_page
from dos_tournaments.site.guides import guides
from dos_tournaments.site.published import Published
from dos_tournaments.site.rendering import assets, engine_script
from dos_tournaments.site.replays import AUTO
from dos_tournaments.site.tournament_pages import folder_of
from dos_tournaments.site.writer import Folder, SiteWriter, Target, design
from dos_tournaments.store.database import Database

Scope = Collection[int | None]  # The ids of competitions. None stands for the practice runs.
PRACTICE: Scope = (None,)
_REPLAYS_OF_0_2 = ".dos-replays"  # Its choice moves to the manifest, and the writer removes it.


def check_site_folder(folder: Path) -> None:
    if (folder / "index.html").exists() and not (folder / SITE_MANIFEST).exists():
        raise UserError(f"{folder} holds another site's index.html. Choose another folder.")


def check_usual_scope_is_meant(snapshot: Snapshot) -> None:
    """Refuses if a practice run came last in a folder with competitions. Either may be meant."""
    latest, bulletins = snapshot.views(*KindName, most=1), snapshot.bulletins()
    if bulletins and latest and latest[0].competition_id is None:
        raise UserError(
            "The data folder has both competitions and practice runs. Say which to publish: "
            f"--competition {bulletins[0].name!r}, or --tournament {latest[0].id} for the practice "
            "runs."
        )


def build_site(
    database: Database,
    folder: Path,
    also: int = 0,
    replays: str | None = None,
    quick: bool = False,
    scope: Scope | None = None,
) -> Path:
    """Writes the scope's ladders and finished tournaments, and `also`. Gives the page to open.

    The usual scope is the competitions, or the practice runs of a folder that has none.
    The folder remembers `replays`, so that a server does not undo what its host asked for.
    A `quick` build renews only what spectators watch, and leaves the rest to a later whole one.
    """
    check_site_folder(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with (
        FileLock(folder / f"{SITE_MANIFEST}.lock"),
        Results(database, audience=THE_PUBLIC).snapshot(exact=True) as snapshot,
        _seldom_collecting(),
    ):
        writer = SiteWriter(folder, quick)
        if (stored := folder / _REPLAYS_OF_0_2).is_file():
            replays = replays or stored.read_text(encoding="ascii")
        if replays:
            writer.options["replays"] = replays
        sections = list(_sections(snapshot, scope, also))
        writer.write(_targets(snapshot, sections, writer.options.get("replays", AUTO)))
    return folder / "index.html"


def _sections(snapshot: Snapshot, scope: Scope | None, also: int) -> Iterator[Section]:
    with_an_end = KindName.ROUND_ROBIN, KindName.KNOCKOUT
    bulletins, views = snapshot.bulletins(), snapshot.views(*with_an_end, KindName.LADDER)
    if scope is None:
        scope = [bulletin.competition for bulletin in bulletins] or PRACTICE
    unended = snapshot.views(*with_an_end, unended=True)
    for bulletin in [*bulletins, Bulletin()]:
        if (key := bulletin.competition) not in scope:
            continue
        published: list[Published] = []
        for view in views:
            if view.competition_id == key and (view.id == also or _has_results(view)):
                published.append(Published(view, bulletin, published))
        under_way = [view.description for view in reversed(unended) if view.competition_id == key]
        if key or published or under_way:
            yield Section(bulletin, under_way, published)


def _has_results(view: View) -> bool:
    return view.description.ladder or view.description.HasField("finished_at")


def _targets(snapshot: Snapshot, sections: list[Section], replays: str) -> Iterator[Target]:
    yield Folder(ASSETS, (design(), engine_script()), assets)
    yield play_page()
    for section in sections:
        for each in reversed(section.published):  # A page links to earlier tournaments.
            for late in each.view.late_entries:
                yield folder_of(Published(late, section.bulletin, section.published), replays)
            yield folder_of(each, replays)
    if any(section.bulletin.competition for section in sections):  # Or nobody could enter.
        yield guides()
        yield from feeds(snapshot, sections)
    yield from front_pages(sections)


@contextmanager
def _seldom_collecting() -> Iterator[None]:
    """Looks for cycles less often. With so many small objects, it takes a quarter of the time."""
    usual = gc.get_threshold()
    gc.set_threshold(50_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
