"""Which results a caller may read, and when."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import IO

from sqlmodel import Session, col, select

from dos_proto.v1.results_pb2 import GameSummary, Log
from dos_proto.v1.standings_pb2 import Standings
from dos_referee.text import MAX_NAME
from dos_tournaments.audit import MANIFEST
from dos_tournaments.audit.files import check_auditable, write_audit_files
from dos_tournaments.errors import NotNow
from dos_tournaments.folder import DataFolder
from dos_tournaments.hosting.access import Caller, Role, allowed_for
from dos_tournaments.hosting.paging import Page
from dos_tournaments.results import Results
from dos_tournaments.store.late_entries import finished_late_entries, has_late_team
from dos_tournaments.store.models import UNENDED, Tournament
from dos_tournaments.store.visibility import THE_PUBLIC, Audience
from dos_tournaments.whole_files import UNFINISHED

Files = Iterator[tuple[str, IO[bytes]]]  # Each with its path.


@allowed_for(Role.HOST, Role.TEAM)
def results_of(folder: DataFolder, caller: Caller, competition: str) -> Results:
    """A host that names no competition sees the tournaments of all."""
    if caller.is_host:
        return Results.of(folder.database, competition)
    with folder.database.read() as session:
        own = caller.competition(session, competition)
    return Results(folder.database, own.id, Audience(team_id=caller.team_id))


@allowed_for(Role.HOST, Role.TEAM)
def standings(
    folder: DataFolder, caller: Caller, competition: str, tournament: int, anchor: str
) -> Standings:
    return results_of(folder, caller, competition).standings(tournament, anchor[:MAX_NAME])


@allowed_for(Role.HOST, Role.TEAM)
def games(
    folder: DataFolder,
    caller: Caller,
    competition: str,
    tournament: int,
    bot: str,
    forfeits_only: bool,
    page: Page,
) -> tuple[Sequence[GameSummary], str]:
    """A team that names no bot gets its own games."""
    results, number = _opened(folder, caller, competition, tournament)
    bot = bot or _own_bot(folder, caller, competition, "")
    found = results.games(number, bot, forfeits_only, page.after)
    return page.cut(list(islice(found, page.size + 1)))


@allowed_for(Role.HOST, Role.TEAM)
def export(
    folder: DataFolder, caller: Caller, competition: str, tournament: int, game: int
) -> Iterator[str]:
    results, number = _opened(folder, caller, competition, tournament)
    return results.export(number, game)


@allowed_for(Role.HOST, Role.TEAM)
def logs(
    folder: DataFolder, caller: Caller, competition: str, tournament: int, bot: str, game: int
) -> Iterator[Log]:
    bot = _own_bot(folder, caller, competition, bot)
    results, number = _opened(folder, caller, competition, tournament)
    return results.logs(bot, number, game)


@allowed_for(Role.HOST, Role.TEAM)
def audit_files(
    folder: DataFolder,
    caller: Caller,
    competition: str,
    tournament: int,
    published_audit: Callable[[int], Path],
) -> Files:
    """`published_audit` brings the site up to date, and gives a tournament's audit folder."""
    results = results_of(folder, caller, competition)
    found = results.find(tournament)
    check_auditable(found)
    if _is_whole_on_the_site(folder, found):
        yield from _files_in(published_audit(found.id))
    else:
        with folder.bundle_store.scratch() as scratch:
            write_audit_files(folder.database, found.id, scratch, results.audience)
            yield from _files_in(scratch)
    check_auditable(results.find(found.id))  # Its files may have gone meanwhile.


@allowed_for(Role.HOST, Role.TEAM)
def site_files(
    folder: DataFolder,
    caller: Caller,
    competition: str,
    fresh_site: Callable[[], Path],
    part_of_site: Callable[[Session, Path, int], Mapping[str, Path]],
) -> Files:
    """Those of one competition. A host that names none gets those of all."""
    if caller.is_host and not competition:
        yield from _files_in(fresh_site())
        return
    with folder.database.read() as session:
        wanted = caller.competition(session, competition).id
    site = fresh_site()
    with folder.database.read() as session:
        part = part_of_site(session, site, wanted)
    for name, path in part.items():
        if path.is_dir():
            yield from ((f"{name}/{inner}", file) for inner, file in _files_in(path))
        elif path.is_file():
            with path.open("rb") as file:
                yield name, file


def _is_whole_on_the_site(folder: DataFolder, tournament: Tournament) -> bool:
    """With all its late entries, if it is a final. Their own files are among their final's."""
    if tournament.competition_id is None:
        return False
    with folder.database.read() as session:
        parts = (col(Tournament.id) == tournament.id) | (col(Tournament.late_for) == tournament.id)
        hidden = select(Tournament.id).where(parts, ~THE_PUBLIC.sees(session))
        return not tournament.late_for and session.exec(hidden).first() is None


def _opened(
    folder: DataFolder, caller: Caller, competition: str, tournament: int
) -> tuple[Results, int]:
    """Every pairing plays the same deals, so a team sees no game until all have been played.

    A ladder opens each batch by itself. For a team that names none, its late entry stands in
    for the final, as it does in its status.
    """
    results = results_of(folder, caller, competition)
    found = results.find(tournament)
    if found.final and not (tournament or caller.is_host):
        with folder.database.read() as session:
            own = has_late_team(caller.team_id), results.audience.sees(session)
            *_, found = found, *finished_late_entries(session, found, *own)
    if found.state in UNENDED and not (caller.is_host or found.ladder):
        raise NotNow(
            f"The games and logs of tournament {found.id} are closed until it ends. "
            "Name an earlier one with --tournament."
        )
    return results, found.id


def _own_bot(folder: DataFolder, caller: Caller, competition: str, name: str) -> str:
    """The host may name any."""
    if caller.is_host:
        return name
    with folder.database.read() as session:
        return caller.team(session, caller.competition(session, competition), name).name


def _files_in(folder: Path) -> Files:
    """A manifest comes first, because a ladder's other files may grow while they are sent."""
    for path in sorted(folder.rglob("*"), key=lambda path: (path.name != MANIFEST, path)):
        with suppress(FileNotFoundError):  # The site is being written anew.
            if path.is_file() and path.suffix not in (UNFINISHED, ".lock"):
                with path.open("rb") as file:
                    yield path.relative_to(folder).as_posix(), file
