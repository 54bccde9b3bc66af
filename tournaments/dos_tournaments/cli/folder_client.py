"""A data folder, with the methods that the SDK's Client has for a server.

The methods that write or play import what they need, so that reading starts quickly.
"""

from collections.abc import Iterator
from pathlib import Path

from dos_proto.v1.results_pb2 import GameSummary, Goal, Log, Tournament
from dos_proto.v1.standings_pb2 import Standings
from dos_tournaments.cli.options import FolderOptions
from dos_tournaments.cli.output import note
from dos_tournaments.cli.sources import id_of
from dos_tournaments.errors import NotFound
from dos_tournaments.folder import DataFolder
from dos_tournaments.results import Results
from dos_tournaments.store.last_standings import LastStandings
from dos_tournaments.workers.interface import core_count


class FolderClient:
    def __init__(
        self, folder: DataFolder, competition: str = "", options: FolderOptions | None = None
    ) -> None:
        self._folder = folder
        self._options = options or FolderOptions()
        self._competition = competition
        self._results = Results.of(folder.database, competition)

    def ladder(self) -> Tournament:
        return self._results.ladder()

    def tournament(self, tournament: int = 0) -> Tournament:
        return self._results.tournament(tournament)

    def tournaments(self) -> Iterator[Tournament]:
        return iter(self._results.tournaments())

    def standings(self, tournament: int = 0, anchor: str = "") -> Standings:
        last = LastStandings(self._folder.path)
        standings = self._results.standings(tournament, anchor)
        if not anchor:
            last.keep(standings)
        return standings

    def games(
        self, tournament: int = 0, bot: str = "", forfeits_only: bool = False, *, version: int = 0
    ) -> Iterator[GameSummary]:
        return self._results.games(tournament, bot, forfeits_only, version=version)

    def export(
        self,
        tournament: int = 0,
        game: int = 0,
        *,
        bot: str = "",
        version: int = 0,
        sample: int = 0,
    ) -> Iterator[str]:
        return self._results.export(
            tournament, game, core_count(), bot=bot, version=version, sample=sample
        )

    def logs(self, bot: str = "", tournament: int = 0, game: int = 0) -> Iterator[Log]:
        return self._results.logs(bot, tournament, game)

    def download_audit(self, folder: Path, tournament: int = 0) -> None:
        from dos_tournaments.audit.files import write_audit_files

        write_audit_files(self._results, tournament, folder)

    def download_site(self, folder: Path) -> Path:
        from dos_tournaments.site.build import build_site, check_usual_scope_is_meant

        named, scope = id_of(self, self._options.site_includes), None
        with self._results.snapshot() as snapshot:
            try:
                also = snapshot.view(named)
            except NotFound:
                if named or not snapshot.ladder():
                    raise
                also = None
            if self._competition or (also and named):
                scope = [also.competition_id if also else self._results.competition_id]
            elif folder.resolve() != (self._folder.path / "site").resolve():  # The server's own.
                check_usual_scope_is_meant(snapshot)
        database, replays = self._folder.database, self._options.replays
        return build_site(database, folder, also.id if also else 0, replays, scope=scope)

    def add_stage(
        self, tournament: int = 0, deals: int = 0, settle: int = 0, max_deals: int = 0
    ) -> Tournament:
        """Adds a stage and plays it, since a folder has no server to do that."""
        from dos_tournaments.cli.interrupts import run_until_interrupted
        from dos_tournaments.cli.launchers import hosts_launcher
        from dos_tournaments.cli.playing import FAREWELL, play_here, read_cluster
        from dos_tournaments.play.lifecycle import add_stage_or_resume

        options, folder = self._options, self._folder
        cluster = read_cluster(options.cluster, options.workers)
        number = self._results.tournament(tournament).id
        goal = Goal(places=settle, max_deals=max_deals)

        async def play() -> None:
            keys = cluster.secrets if cluster else ()
            launcher = await hosts_launcher(options.no_sandbox, [folder.path, *keys])
            if add_stage_or_resume(folder.database, number, deals, goal):
                note(f"Carrying on with tournament {number}'s unfinished stage. Nothing was added.")
            await play_here(folder, launcher, cluster or options.workers, number)

        run_until_interrupted(play, FAREWELL)
        return self._results.tournament(number)

    def follow_tournament(self, tournament: int = 0) -> Iterator[Tournament]:
        """Gives only the present state, since nothing plays in the background here."""
        yield self._results.tournament(tournament)
