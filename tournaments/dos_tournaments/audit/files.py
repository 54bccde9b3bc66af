"""Writing the audit files of a finished tournament, or of a ladder."""

import json
import shutil
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from sqlmodel import col, select

from dos_proto.v1.standings_pb2 import Standings
from dos_referee.protocol.json_form import as_dict
from dos_tournaments.audit import FILE_LIST, GAMES, LATE_ENTRY, MANIFEST, late_folder
from dos_tournaments.audit.ladder_files import ladder_files
from dos_tournaments.audit.lines import encode, game_line, manifest_head
from dos_tournaments.errors import Expired, NotNow
from dos_tournaments.results import Results
from dos_tournaments.results.ladder_moment import LadderMoment
from dos_tournaments.store import games, tournaments
from dos_tournaments.store.database import Database
from dos_tournaments.store.models import Sitting, State, Tournament
from dos_tournaments.store.visibility import THE_PUBLIC, Audience
from dos_tournaments.whole_files import write_export

_DISQUALIFIED = {"name": "", "bundle": "", "disqualified": True}  # The site does not say who.


def check_auditable(tournament: Tournament) -> None:
    if tournament.challenger is not None:
        raise NotNow(f"Number {tournament.id} is a challenge, which has no ratings to verify.")
    if tournament.expired:
        raise Expired(tournament.id)
    if tournament.state != State.FINISHED and not tournament.ladder:
        raise NotNow(f"Tournament {tournament.id} is {tournament.state}, so its secret is not out.")


def write_audit_files(
    database: Database, tournament_id: int, folder: Path, audience: Audience = THE_PUBLIC
) -> None:
    """A late entry is checked with its final. That has the late entries which `audience` sees."""
    with database.snapshot() as frozen:
        results = Results(frozen, audience=audience)
        tournament = results.find(tournament_id)
        check_auditable(tournament)
        if tournament.late_for:
            check_auditable(tournament := results.find(tournament.late_for))
        folder.mkdir(parents=True, exist_ok=True)
        if tournament.ladder:
            with frozen.read() as session:
                for file in ladder_files(session, LadderMoment(session, tournament)):
                    write_export(file.lines(), folder / file.name)
            return
        late = {each.tournament.id: each for each in results.late_standings(tournament.id)}
        for number, standings in late.items():
            its = results.find(number)
            _write(frozen, its, _manifest(frozen, its, standings), late_folder(folder, number))
        manifest = _manifest(frozen, tournament, results.standings(tournament.id))
        if late:
            manifest["late_tournaments"] = list(late)
        _write(frozen, tournament, manifest, folder)
    _list_files(folder, [late_folder(folder, number) for number in late])


def _list_files(folder: Path, late: list[Path]) -> None:
    """Only with late entries is there a list to fetch by. Those that no longer count go."""
    for stale in set(folder.glob(LATE_ENTRY)).difference(late):
        shutil.rmtree(stale)
    if late:
        files = [each / name for each in (folder, *late) for name in (MANIFEST, GAMES)]
        write_export([file.relative_to(folder).as_posix() for file in files], folder / FILE_LIST)
    else:
        (folder / FILE_LIST).unlink(missing_ok=True)


def _write(
    database: Database, tournament: Tournament, manifest: dict[str, object], folder: Path
) -> None:
    folder.mkdir(exist_ok=True)
    write_export(_records(database, tournament), folder / GAMES)
    write_export([json.dumps(manifest)], folder / MANIFEST)


def _manifest(
    database: Database, tournament: Tournament, standings: Standings
) -> dict[str, object]:
    with database.read() as session:
        entries = tournaments.entries_of(session, tournament.id)
        dropped = tournaments.disqualified_entries(session, tournament.id)
        columns = select(Sitting.seats, Sitting.first_deal, Sitting.deals)
        ours = columns.where(Sitting.tournament_id == tournament.id).order_by(col(Sitting.number))
        sittings = [list(row) for row in session.exec(ours)]
    schedule = {
        "entries": [
            _DISQUALIFIED
            if entry.number in dropped
            else {"name": entry.name, "bundle": entry.bundle, "disqualified": False}
            for entry in entries
        ],
        "groups_per_deal": tournament.groups,
        "sittings": sittings,
    }
    return as_dict(standings) | manifest_head(tournament) | schedule


def _records(database: Database, tournament: Tournament) -> Iterator[str]:
    """A hundredth of the size of the export, and no game has to be replayed to write them."""
    for game in games.stored_games(database, tournament):
        record, forfeits = game.record, [asdict(forfeit) for forfeit in game.record.forfeits]
        line = game_line(game.number, game.bots, game.winner, game.scores, forfeits, record.moves)
        yield encode(line | {"deal": record.deal.key.hex()})
