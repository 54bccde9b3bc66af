"""A ladder's pages, and its audit files.

It changes every few seconds. So each costly file has a stamp, and is made only when that is new.
"""

import json
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from google.protobuf.json_format import ParseDict

from dos_proto.v1.standings_pb2 import Standings
from dos_referee.limits import Limits
from dos_tournaments.audit import MANIFEST
from dos_tournaments.audit.ladder_files import AuditFile, ladder_files
from dos_tournaments.results.bulletin import Bulletin
from dos_tournaments.results.ladder_moment import LadderMoment
from dos_tournaments.site import findings
from dos_tournaments.site.addresses import team_path, tournament_folder
from dos_tournaments.site.downloads import downloads
from dos_tournaments.site.files import StampedFile, read_file, write_file, write_page, write_stamped
from dos_tournaments.site.notable import notable_list, notable_on_ladder
from dos_tournaments.site.published import Newer
from dos_tournaments.site.rating_chart import RatingChart, rating_charts
from dos_tournaments.site.rating_history import rating_histories
from dos_tournaments.site.rendering import Page, render
from dos_tournaments.site.replays import recent_games
from dos_tournaments.site.stamps import stamp_of, stamp_with_design
from dos_tournaments.site.team_pages import team_pages
from dos_tournaments.site.viewer_files import write_viewer
from dos_tournaments.store import shown_batches
from dos_tournaments.store.database import Database
from dos_tournaments.store.models import UNENDED, Tournament
from dos_tournaments.store.upload_times import version_times
from dos_tournaments.whole_files import UNFINISHED, write_export

_STAMP = ".dos-site"
_PAGE_STAMPS = ".dos-pages"
_AUDIT_STAMPS = ".dos-audit"
_STANDINGS = "standings.json"
_NEEDED = (_STANDINGS, "index.html", f"audit/{MANIFEST}")


@dataclass(frozen=True)
class PublishedLadder:
    tournament: Tournament
    standings: Standings
    links: dict[int, str]  # To the page of each current entry's team.

    @property
    def folder(self) -> str:
        return tournament_folder(self.tournament.id)

    @property
    def is_current(self) -> bool:
        return _is_current(self.tournament)

    def charts(self, most: int | None = None) -> list[RatingChart]:
        return rating_charts(self.standings, most, self.links.__getitem__)


def write_ladder(
    database: Database,
    ladder: Tournament,
    bulletin: Bulletin,
    newer: Newer | None,
    quick: bool,
    home: Path,
) -> PublishedLadder:
    """`database` is a snapshot. A ladder that has not changed is not even rated."""
    news = bulletin if _is_current(ladder) else None
    is_there = all((home / name).exists() for name in _NEEDED)
    quick = quick and is_there
    with database.read() as session:
        moment = LadderMoment(session, ladder)
        current = shown_batches.versions_of(session, ladder.id, only_current=True)
        links = {each.entry: team_path(each.team, each.entry) for each in current}
        whole_stamp = stamp_with_design(moment.signature, news, bulletin.zone, newer)
        stamp = whole_stamp + b" in part" * quick
        if is_there and read_file(home / _STAMP) in (stamp, whole_stamp):
            kept = ParseDict(json.loads((home / _STANDINGS).read_bytes()), Standings())
            return PublishedLadder(ladder, kept, links)

        write_file(home / _STAMP, b"")  # If this is interrupted, the old stamp is true no longer.
        published = PublishedLadder(ladder, moment.standings, links)
        histories = rating_histories(moment, version_times(session, ladder.id))
        recent = recent_games(database, moment)
        teams = team_pages(database, moment, links, histories, bulletin.zone, quick)
        written = {write_viewer(database, ladder, moment.standings.tournament, home)}
        written |= write_stamped(home, list(teams), home / _PAGE_STAMPS)
        if not quick:
            _write_audit(ladder_files(session, moment), home)
            about, limits = moment.standings.tournament, Limits(**ladder.limits)
            rules = render("rules.html", "rules.html", about=about, limits=limits)
            written.add(write_page(home, rules))
            write_page(home, notable_list(notable_on_ladder(session, moment)))
    overview = _overview(
        published,
        bulletin=news,
        newer=newer,
        state=findings.ladder_notice(moment.standings, bulletin.zone),
        histories=histories,
        recent=recent,
        removed=_removed_teams(moment) if moment.ladder.competition_id else 0,
    )
    written |= {write_page(home, page) for page in (*downloads(moment.standings), overview)}
    for stale in () if quick else {*home.glob("*.html"), *home.glob(f".*{UNFINISHED}")} - written:
        stale.unlink()
    write_file(home / _STAMP, stamp)
    return published


def _is_current(ladder: Tournament) -> bool:
    return ladder.state in UNENDED or ladder.frozen


def _removed_teams(moment: LadderMoment) -> int:
    """Disqualified or erased. An erased team has only a stand-in name."""
    listed = len(moment.standings.standings)
    return len({each.team or each.name for each in moment.versions}) - listed


def _write_audit(files: list[AuditFile], home: Path) -> None:
    def write(file: AuditFile, path: Path) -> None:
        write_export(file.lines(), path)

    stamped = [
        StampedFile(each.name, stamp_of(each.source), partial(write, each)) for each in files
    ]
    written = write_stamped(home / "audit", stamped, home / _AUDIT_STAMPS)
    for expired in set((home / "audit").iterdir()) - written:
        expired.unlink()


def _overview(published: PublishedLadder, **values: object) -> Page:
    standings = published.standings
    return render(
        "index.html",
        "ladder.html",
        about=standings.tournament,
        caveat=findings.incomparable(standings),
        anchor=standings.anchor,
        charts=published.charts(),
        some_expired=bool(published.tournament.last_expired_stage),
        **values,
    )
