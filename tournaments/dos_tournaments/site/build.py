"""Writing the site into a folder, so that a reader never meets a half-written page."""

import shutil
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock
from sqlmodel import col, select

from dos_referee.errors import UserError
from dos_tournaments.audit.publish import write_audit_files
from dos_tournaments.results import Results
from dos_tournaments.site.pages import index_page, tournament_pages
from dos_tournaments.site.rendering import ASSETS, Page
from dos_tournaments.store.database import Database
from dos_tournaments.store.models import UNENDED, State, Tournament

_LOCK = ".dos-site.lock"
_MARK = ".dos-site"


def check_site_folder(folder: Path) -> None:
    if (folder / "index.html").exists() and not (folder / _MARK).exists():
        raise UserError(f"{folder} holds another site's index.html. Choose another folder.")


def build_site(database: Database, folder: Path, also: Tournament | None = None) -> Path:
    """Write every finished tournament, and `also` even if it is not. Gives the page to open."""
    check_site_folder(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / _LOCK):
        (folder / _MARK).write_text("This folder is written by DOS Arena.\n")
        shown = col(Tournament.finished_at).is_not(None) | (
            col(Tournament.id) == (also and also.id)
        )
        with database.read() as session:
            newest_first = select(Tournament).where(shown).order_by(col(Tournament.id).desc())
            tournaments = session.exec(newest_first).all()
            unended = select(Tournament.id).where(col(Tournament.state).in_(UNENDED))
            under_way = session.exec(unended).all()
        for asset in ASSETS.iterdir():
            _write(folder, Page(f"assets/{asset.name}", asset.read_text(encoding="utf-8")))

        all_standings = [Results(database).standings(each.id) for each in tournaments]
        for tournament, standings in zip(tournaments, all_standings, strict=True):
            home = folder / f"tournament-{tournament.id}"
            stamp = f"{version('dos-arena')}\n{standings}"
            if (home / _MARK).is_file() and (home / _MARK).read_text(encoding="utf-8") == stamp:
                continue
            written = {
                _write(home, page) for page in tournament_pages(database, tournament, standings)
            }
            for stale in set(home.glob("*.html")) - written:
                stale.unlink()
            if tournament.state == State.FINISHED:
                write_audit_files(database, tournament, home / "audit")
            _write(home, Page(_MARK, stamp))
        _write(
            folder, index_page(all_standings, [Results(database).tournament(n) for n in under_way])
        )
        kept = {f"tournament-{tournament.id}" for tournament in tournaments}
        for mark in folder.glob(f"tournament-*/{_MARK}"):
            if mark.parent.name not in kept:
                shutil.rmtree(mark.parent)
    return folder / "index.html"


def _write(folder: Path, page: Page) -> Path:
    path, content = folder / page.path, page.text.encode()
    if not path.is_file() or path.read_bytes() != content:
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_name(f".{path.name}.part")
        unfinished.write_bytes(content)
        unfinished.replace(path)
    return path
