"""The front page, and each competition's own page and projector view."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sqlmodel import col, select

from dos_proto.v1 import results_pb2
from dos_proto.v1.competition_pb2 import Settings
from dos_proto.v1.standings_pb2 import Standings
from dos_referee.protocol.messages import read_limits
from dos_tournaments.results import Results
from dos_tournaments.results.bulletin import Bulletin
from dos_tournaments.scheduling.budget import DEFAULT_LENGTH
from dos_tournaments.site import findings
from dos_tournaments.site.addresses import game_address
from dos_tournaments.site.ladder_pages import PublishedLadder
from dos_tournaments.site.notable import notable_in
from dos_tournaments.site.portable_wheel import VERSION, WHEEL
from dos_tournaments.site.published import Published
from dos_tournaments.site.rating_chart import RatingChart, charts_with_late_entries
from dos_tournaments.site.rendering import Page, render
from dos_tournaments.site.wording import spoken_time
from dos_tournaments.store.database import Database
from dos_tournaments.store.models import UNENDED, Tournament
from dos_tournaments.store.tournaments import ROUND_ROBIN
from dos_tournaments.store.visibility import THE_PUBLIC
from dos_tournaments.wording.counts import counted
from dos_tournaments.wording.times import duration

_LEADERS = 8


@dataclass(frozen=True)
class _Board:
    """The standings of a competition's ladder, or of its latest tournament."""

    folder: str
    standings: Standings
    leaders: list[RatingChart]
    notices: list[str]
    caption: str


@dataclass(frozen=True)
class _Section:
    bulletin: Bulletin
    under_way: list[results_pb2.Tournament]
    boards: list[_Board]  # The one that matters most comes first.
    earlier: list[Published]
    ended_ladders: list[PublishedLadder]


def front_pages(
    database: Database,
    bulletins: list[Bulletin],
    newest_first: list[Published],
    ladders: list[PublishedLadder],
    site: Path,
) -> Iterator[Page]:
    with database.read() as session:
        query = select(Tournament).where(ROUND_ROBIN, THE_PUBLIC.sees(session))
        query = query.where(col(Tournament.state).in_(UNENDED)).order_by(col(Tournament.id))
        unended = session.exec(query).all()
    results, sections = Results(database, audience=THE_PUBLIC), []
    for bulletin in bulletins:
        key = bulletin.competition
        section = _section(
            bulletin,
            [results.tournament(each.id) for each in unended if each.competition_id == key],
            [each for each in newest_first if each.tournament.competition_id == key],
            [each for each in ladders if each.tournament.competition_id == key],
        )
        if key:
            yield _competition_page(bulletin)
        if key or section.boards or section.under_way:
            sections.append(section)
            yield _projector_page(section, site)
    yield render("index.html", "index.html", sections=sections)


def _section(
    bulletin: Bulletin,
    under_way: list[results_pb2.Tournament],
    tournaments: list[Published],
    ladders: list[PublishedLadder],
) -> _Section:
    boards = [_ladder_board(each, bulletin) for each in ladders if each.is_current][:1]
    for latest in tournaments[:1]:
        boards.insert(0 if latest.tournament.final else 1, _tournament_board(latest))
    ended = [each for each in ladders if not each.is_current]
    return _Section(bulletin, under_way, boards, tournaments[1:], ended)


def _ladder_board(ladder: PublishedLadder, bulletin: Bulletin) -> _Board:
    standings = ladder.standings
    caption = f"This is the ladder. {findings.ladder_state(standings, bulletin.zone)}"
    notice = findings.ladder_notice(standings, bulletin.zone)
    return _Board(ladder.folder, standings, ladder.charts(_LEADERS), [notice], caption)


def _tournament_board(published: Published) -> _Board:
    standings = published.standings
    leaders = charts_with_late_entries(standings, _LEADERS)
    notices = list(findings.warnings(standings))
    return _Board(published.folder, standings, leaders, notices, findings.headline(standings))


def _projector_page(section: _Section, site: Path) -> Page:
    values = {"final": False, "folder": "", "charts": [], "games": []}
    caption = "" if section.bulletin.final_hashes else "No tournament has finished yet."
    for board in section.boards[:1]:
        caption, standings = board.caption, board.standings
        values = {
            "final": standings.tournament.final and not standings.provisional,
            "folder": board.folder,
            "charts": charts_with_late_entries(standings),
            "games": [(game_address(game), why) for game, why in notable_in(site / board.folder)],
        }
    return render(
        section.bulletin.projector,
        "projector.html",
        bulletin=section.bulletin,
        under_way=section.under_way,
        caption=caption,
        **values,
    )


def _competition_page(bulletin: Bulletin) -> Page:
    settings = bulletin.settings
    return render(
        bulletin.link,
        "competition.html",
        bulletin=bulletin,
        settings=settings,
        limits=read_limits(settings.limits),
        terms=dict(_terms(settings)),
        version=VERSION,
        wheel=WHEEL,
    )


def _terms(settings: Settings) -> Iterator[tuple[str, str]]:
    if settings.HasField("deadline"):
        moment = spoken_time(settings.deadline.seconds, settings.time_zone)
        yield "Deadline", f"{moment}. The final follows."
        yield "Extensions", "The final is shown when the last extension has ended."
    if settings.hold_final:
        yield "The final's results", "They are shown once the host publishes them."
    if settings.ladder and settings.HasField("ladder_freeze") and settings.HasField("deadline"):
        start = settings.deadline.seconds - settings.ladder_freeze.seconds
        moment = spoken_time(start, settings.time_zone)
        yield "The freeze", f"From {moment}, the ladder is not updated until the final is shown."
    if settings.ladder:
        aim = f"It plays until every rating is within {settings.ladder_precision:,} Elo."
        yield "The ladder", f"It rates each new entry at once. {aim}"
        yield "Prizes and grades", "They come from the final, and not from the ladder."
    if settings.HasField("time_budget"):
        yield "A tournament", f"As many deals as fit in {duration(settings.time_budget.seconds)}"
    elif settings.deals:
        yield "A tournament", f"{counted(settings.deals, 'deal')}, each played from every seat"
    else:
        yield "A tournament", DEFAULT_LENGTH
    if settings.HasField("interval"):
        pause = duration(settings.interval.seconds)
        yield "The next one", f"{pause} after the last, if the entries have changed"
    yield "Submissions", f"{settings.submissions_per_day} for each team in any 24 hours"
    # A requirement can be a path or a private address, so only plain names are published.
    packages = [each for each in settings.packages if not set(each) & set("/\\@:")]
    yield "Python packages", ", ".join(["NumPy", *packages])
    if settings.house_bots:
        yield "House bots", ", ".join(settings.house_bots)
