"""The results that a caller may read: standings, games, logs, audit files and the site."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import IO

from dos_proto.v1.results_pb2 import GameSummary, Log
from dos_proto.v1.standings_pb2 import Standings
from dos_referee.text import MAX_NAME
from dos_sdk.downloads import STANDINGS_JSON
from dos_tournaments.audit import MANIFEST
from dos_tournaments.audit.files import audited_view, write_audit_files
from dos_tournaments.errors import NotFound
from dos_tournaments.folder import DataFolder
from dos_tournaments.hosting.access import Caller, Role, allowed_for
from dos_tournaments.hosting.paging import Page
from dos_tournaments.results import RATED, THE_HOST, THE_PUBLIC, Audience, Results, Snapshot, View
from dos_tournaments.store.models import Competition

Files = Iterator[tuple[str, IO[bytes]]]  # Each with its path.


@allowed_for(Role.HOST, Role.TEAM)
def results_of(folder: DataFolder, caller: Caller, competition: str) -> Results:
    """The results that the caller sees. A host that names no competition sees those of all."""
    if caller.is_host:
        return Results.of(folder.database, competition)
    with folder.database.read() as session:
        own = caller.competition(session, competition)
    return Results(folder.database, own.id, Audience(team_id=caller.team_id))


@contextmanager
def snapshot_of(
    folder: DataFolder, caller: Caller, competition: str
) -> Iterator[tuple[Snapshot, Competition]]:
    """What the caller sees of one competition at this moment."""
    audience = THE_HOST if caller.is_host else Audience(team_id=caller.team_id)
    with Results(folder.database, audience=audience).snapshot() as snapshot:
        own = caller.competition(snapshot.session, competition)
        yield replace(snapshot, competition_id=own.id), own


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
    version: int = 0,
) -> tuple[Sequence[GameSummary], str]:
    """Lists a page of games. A team that names no bot gets its own."""
    bot = bot or _own_bot(folder, caller, competition, "")
    listed = results_of(folder, caller, competition).games(
        tournament, bot, forfeits_only, page.after, version=version
    )
    return page.cut(list(islice(listed, page.size + 1)))


@allowed_for(Role.HOST, Role.TEAM)
def export(
    folder: DataFolder,
    caller: Caller,
    competition: str,
    tournament: int,
    game: int,
    bot: str = "",
    version: int = 0,
    sample: int = 0,
) -> Iterator[str]:
    """Exports all games, or one bot's. A team that names only a version gets its own."""
    if version and not bot:
        bot = _own_bot(folder, caller, competition, "")
    results = results_of(folder, caller, competition)
    return results.export(tournament, game, bot=bot, version=version, sample=sample)


@allowed_for(Role.HOST, Role.TEAM)
def logs(
    folder: DataFolder, caller: Caller, competition: str, tournament: int, bot: str, game: int
) -> Iterator[Log]:
    bot = _own_bot(folder, caller, competition, bot)
    return results_of(folder, caller, competition).logs(bot, tournament, game)


@allowed_for(Role.HOST, Role.TEAM)
def audit_files(
    folder: DataFolder,
    caller: Caller,
    competition: str,
    tournament: int,
    published_audit: Callable[[int], Path],
) -> Files:
    """Gives a tournament's audit files. `published_audit` renews the site, and gives its copy."""
    results = results_of(folder, caller, competition)
    with results.snapshot(exact=True) as snapshot:
        view = audited_view(snapshot, tournament)
        is_published = _is_as_the_public_sees_it(snapshot, view)
    if is_published:
        yield from _files_in(published_audit(view.id))
    else:
        with folder.bundle_store.scratch() as scratch:
            write_audit_files(results, view.id, scratch)
            yield from _files_in(scratch)
    with results.snapshot() as snapshot:
        audited_view(snapshot, view.id)  # Its files may have gone meanwhile.


@allowed_for(Role.HOST, Role.TEAM)
def site_files(
    folder: DataFolder,
    caller: Caller,
    competition: str,
    fresh_site: Callable[[], Path],
    part_of_site: Callable[[int, list[int]], Mapping[str, str]],
) -> Files:
    """Gives the site of one competition. A host that names none gets that of all."""
    if caller.is_host and not competition:
        yield from _files_in(fresh_site())
        return
    with folder.database.read() as session:
        own = caller.competition(session, competition)
    site = fresh_site()
    with Results(folder.database, own.id, THE_PUBLIC).snapshot() as snapshot:
        part = part_of_site(own.id, [view.id for view in snapshot.views(*RATED)])
    if not (site / part["index.html"]).exists():
        raise NotFound("The host has just erased the competition.")
    for name, source in part.items():
        path = site / source
        if path.is_dir():
            yield from ((f"{name}/{inner}", file) for inner, file in _files_in(path))
        elif path.is_file():
            with path.open("rb") as file:
                yield name, file


def _is_as_the_public_sees_it(snapshot: Snapshot, view: View) -> bool:
    try:
        public = replace(snapshot, audience=THE_PUBLIC).view(view.id)
    except NotFound:
        return False
    return view.competition_id is not None and public.stamp == view.stamp


def _own_bot(folder: DataFolder, caller: Caller, competition: str, name: str) -> str:
    """The name of the caller's own team. The host may name any bot."""
    if caller.is_host:
        return name
    with folder.database.read() as session:
        return caller.team(session, caller.competition(session, competition), name).name


def _files_in(folder: Path) -> Files:
    """Gives all but hidden files. Manifests come first, since a ladder's other files may grow."""
    first = MANIFEST, STANDINGS_JSON
    for path in sorted(folder.rglob("[!.]*"), key=lambda path: (path.name not in first, path)):
        with suppress(FileNotFoundError):  # The site is being written anew.
            if path.is_file():
                with path.open("rb") as file:
                    yield path.relative_to(folder).as_posix(), file
