"""Writing the site into a folder, so that a reader never meets a half-written page."""

import gc
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from filelock import FileLock
from sqlmodel import col, select

from dos_referee.errors import UserError
from dos_tournaments.audit import GAMES, MANIFEST
from dos_tournaments.audit.files import write_audit_files
from dos_tournaments.results.bulletin import Bulletin, read_bulletins
from dos_tournaments.site.addresses import tournament_folder
from dos_tournaments.site.files import read_file, write_file, write_page
from dos_tournaments.site.front_pages import front_pages
from dos_tournaments.site.guides import write_guides
from dos_tournaments.site.ladder_pages import PublishedLadder, write_ladder
from dos_tournaments.site.play_page import play_page
from dos_tournaments.site.published import Published, histories, newer_than
from dos_tournaments.site.rendering import ASSETS
from dos_tournaments.site.replays import AUTO
from dos_tournaments.site.scope import OWN_FRONT_PAGE, Scope, own_front_page, usual_scope
from dos_tournaments.site.scripts import ENGINE, engine_script
from dos_tournaments.site.stamps import stamp_of, stamp_with_design
from dos_tournaments.site.tournament_pages import tournament_pages
from dos_tournaments.site.viewer_files import write_viewer
from dos_tournaments.store.database import Database
from dos_tournaments.store.models import State, Tournament
from dos_tournaments.store.tournaments import ROUND_ROBIN
from dos_tournaments.store.visibility import THE_PUBLIC
from dos_tournaments.whole_files import UNFINISHED

_LOCK = ".dos-site.lock"
_MARK = ".dos-site"
_REPLAYS = ".dos-replays"
_AUDITED = ".dos-audit"
_TOURNAMENT_MARK = ".dos-tournament"
_HIDDEN = ".dos-*"
_PARTS = f".*.html{UNFINISHED}"  # Left by a build that was killed.
_OURS = ("competition-[0-9]*.html", "projector-[0-9]*.html", OWN_FRONT_PAGE, _PARTS)


def check_site_folder(folder: Path) -> None:
    if (folder / "index.html").exists() and not (folder / _MARK).exists():
        raise UserError(f"{folder} holds another site's index.html. Choose another folder.")


def build_site(
    database: Database,
    folder: Path,
    also: Tournament | None = None,
    replays: str | None = None,
    quick: bool = False,
    scope: Scope | None = None,
) -> Path:
    """Write the scope's ladders and finished tournaments, and `also`. Gives the page to open.

    What an earlier build wrote outside the scope is removed. The default is `usual_scope`.
    The folder remembers `replays`, so that a server does not undo what its host asked for.
    A `quick` build renews only what spectators watch, and leaves the rest to a later whole one.
    """
    check_site_folder(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / _LOCK), database.snapshot() as frozen, _seldom_collecting():
        write_file(folder / _MARK, b"This folder is written by DOS Arena.\n")
        if replays:
            write_file(folder / _REPLAYS, replays.encode())
        asked = read_file(folder / _REPLAYS).decode() or AUTO
        for asset in ASSETS.iterdir():
            write_file(folder / "assets" / asset.name, asset.read_bytes())
        write_file(folder / "assets" / ENGINE, engine_script().encode())
        write_page(folder, play_page())

        with frozen.read() as session:
            scope = usual_scope(session) if scope is None else scope
            bulletins = {key: each for key, each in read_bulletins(session).items() if key in scope}
        every = _newest_first(frozen, also, scope)
        for each in reversed(every):  # A page links to earlier tournaments.
            if quick and (folder / each.folder / "index.html").exists():
                continue
            write_file(folder / each.folder / _TOURNAMENT_MARK, b"")
            _write_audit(frozen, each, folder / each.folder)
            _write_tournament(frozen, each, every, asked, folder / each.folder)
        ladders = list(_write_ladders(frozen, bulletins, every, quick, folder))
        write_guides(folder, wanted=any(bulletins))
        pages = front_pages(frozen, list(bulletins.values()), every, ladders, folder)
        written = {write_page(folder, page) for page in pages}
        for key in filter(None, bulletins):
            if not quick:  # A download always waits for a whole build.
                *_, front_page = front_pages(frozen, [bulletins[key]], every, ladders, folder)
                write_page(folder, replace(front_page, path=own_front_page(key)))
            written.add(folder / own_front_page(key))
        for stale in {path for pattern in _OURS for path in folder.glob(pattern)} - written:
            stale.unlink()
        kept = {each.folder for each in every} | {each.folder for each in ladders}
        for home in {mark.parent for mark in folder.glob(f"tournament-*/{_HIDDEN}")}:
            if home.name not in kept:
                _remove_tournament(home)
    return folder / "index.html"


@contextmanager
def _seldom_collecting() -> Iterator[None]:
    """Pages are made of many small objects, and looking for cycles took a quarter of the time."""
    usual = gc.get_threshold()
    gc.set_threshold(50_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _newest_first(database: Database, also: Tournament | None, scope: Scope) -> list[Published]:
    shown = col(Tournament.finished_at).is_not(None) | (col(Tournament.id) == (also and also.id))
    with database.read() as session:
        query = select(Tournament).where(shown, ROUND_ROBIN, THE_PUBLIC.sees(session))
        tournaments = session.exec(query.order_by(col(Tournament.id).desc())).all()
    return [Published.of(database, each) for each in tournaments if each.competition_id in scope]


def _write_ladders(
    database: Database,
    bulletins: Mapping[int | None, Bulletin],
    every: list[Published],
    quick: bool,
    folder: Path,
) -> Iterator[PublishedLadder]:
    with database.read() as session:
        query = select(Tournament).where(col(Tournament.ladder), THE_PUBLIC.sees(session))
        ladders = session.exec(query.order_by(col(Tournament.id).desc())).all()
    newest_first = [each for each in ladders if each.competition_id in bulletins]
    for ladder in newest_first:
        home = folder / tournament_folder(ladder.id)
        write_file(home / _TOURNAMENT_MARK, b"")
        newer = newer_than(ladder, [*newest_first, *(each.tournament for each in every)])
        bulletin = bulletins[ladder.competition_id]
        yield write_ladder(database, ladder, bulletin, newer, quick, home)


def _write_tournament(
    database: Database,
    published: Published,
    every: list[Published],
    replays: str,
    home: Path,
) -> None:
    history = {} if published.tournament.expired else histories(published, every)
    newer = newer_than(published.tournament, [each.tournament for each in every])
    stamp = stamp_with_design(published.standings, published.origins, history, replays, newer)
    if read_file(home / _MARK) == stamp and (home / "index.html").exists():
        return
    write_file(home / _MARK, b"")  # If this is interrupted, the old stamp is true no longer.
    pages = tournament_pages(database, published, history, replays, newer)
    written = {write_page(home, page) for page in pages}
    about = published.standings.tournament
    written.add(write_viewer(database, published.tournament, about, home))
    written |= {home / mark for mark in (_MARK, _AUDITED, _TOURNAMENT_MARK)}
    for stale in {*home.glob("*.html"), *home.glob(_PARTS), *home.glob(_HIDDEN)} - written:
        stale.unlink()
    write_file(home / _MARK, stamp)


def _write_audit(database: Database, published: Published, home: Path) -> None:
    """It has a stamp of its own, since it is large and no template changes it."""
    stamp = stamp_of(published.standings, published.origins)
    files = [home / "audit" / name for name in (GAMES, MANIFEST)]
    if read_file(home / _AUDITED) == stamp and all(file.exists() for file in files):
        return
    (home / _AUDITED).unlink(missing_ok=True)
    if published.tournament.state == State.FINISHED and not published.tournament.expired:
        write_audit_files(database, published.tournament.id, home / "audit")
        write_file(home / _AUDITED, stamp)
    elif (home / "audit").exists():
        shutil.rmtree(home / "audit")


def _remove_tournament(home: Path) -> None:
    """The marks go last, so that the next build finishes what this one is stopped in."""
    for path in set(home.iterdir()) - set(home.glob(_HIDDEN)):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    shutil.rmtree(home)
