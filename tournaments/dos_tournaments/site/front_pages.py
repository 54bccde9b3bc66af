"""The front page, and each competition's own page and projector view."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from dos_proto.v1 import results_pb2
from dos_proto.v1.competition_pb2 import Settings
from dos_proto.v1.standings_pb2 import Standings
from dos_referee.protocol.messages import read_limits
from dos_tournaments.ratings.counting import CountedLine
from dos_tournaments.results.bulletin import Bulletin
from dos_tournaments.scheduling.budget import DEFAULT_LENGTH
from dos_tournaments.site import portable_wheel
from dos_tournaments.site.addresses import competition_path, own_front_page, projector_path
from dos_tournaments.site.published import Published
from dos_tournaments.site.rating_chart import (
    DivisionCharts,
    RatingChart,
    division_charts,
    rating_charts,
)
from dos_tournaments.site.rendering import render
from dos_tournaments.site.replays import playlist
from dos_tournaments.site.selection import Pick
from dos_tournaments.site.wording import spoken_time
from dos_tournaments.site.writer import File, Page, Target, design, digest
from dos_tournaments.wording import results as words
from dos_tournaments.wording.counts import counted
from dos_tournaments.wording.times import duration

_LEADERS = 8
# By competition, with the stamp of its board. A projector is renewed far more often than that.
_playlists: dict[int | None, tuple[str, list[Pick]]] = {}


class Board:
    """The standings of a ladder or a tournament, as the front page and the projector show them."""

    def __init__(self, published: Published) -> None:
        self.published, self.description = published, published.description

    @cached_property
    def standings(self) -> Standings:
        return self.published.standings()

    @property
    def headline(self) -> str:
        return words.headline(self.standings)

    @property
    def is_the_final(self) -> bool:
        """False for a final whose place a newer one is to take."""
        return self.description.final and not self.published.bulletin.final_hashes

    @property
    def notice(self) -> str:
        """What a spectator must know, so as not to take it for a final result."""
        tournament, notice = self.description, self.published.notice(self.standings)
        if tournament.final:
            return notice if self.is_the_final else f"This is an earlier final. {notice}"
        if tournament.competition and not tournament.ladder:
            name = words.role(tournament) if tournament.milestone else words.label(tournament)
            return f"This is {name}, and not the final. {notice}"
        return notice

    def charts(self, only_leaders: bool = False) -> list[RatingChart]:
        most = _LEADERS if only_leaders else None
        return rating_charts(self.standings, most, self._link_from_the_top)

    def divisions(self) -> list[DivisionCharts]:
        """The charts of its divisions, and then of any teams that are in none."""
        every = division_charts(self.standings, self._link_from_the_top)
        charts = [
            replace(chart, rows=rows)
            for chart in (self.charts() if every else ())
            if (rows := [n for n in chart.rows if not (n.line.division or n.line.house)])
        ]
        return every + ([DivisionCharts("No division", "Ranks overall.", charts)] if charts else [])

    def _link_from_the_top(self, row: CountedLine) -> str:
        return posixpath.normpath(f"{self.published.folder}/{self.published.link_to(row)}")


@dataclass(frozen=True)
class Section:
    """All that the site has of one competition, or of the practice runs."""

    bulletin: Bulletin
    under_way: list[results_pb2.Tournament]
    published: list[Published]  # Newest first, without the late entries.

    @cached_property
    def boards(self) -> list[Board]:
        """The final, then the ladder. Until there is a final, the latest tournament comes last."""
        ladders = [Board(each) for each in self.published if each.is_current_ladder]
        tournaments = [
            Board(each)
            for each in self.published
            if not (each.description.ladder or each.is_knockout)
        ]
        final = next((board for board in tournaments if board.is_the_final), None)
        return [final, *ladders] if final else [*ladders, *tournaments[:1]]

    @property
    def knockouts(self) -> list[Published]:
        return [each for each in self.published if each.is_knockout]

    def others(self, ladders: bool) -> list[Published]:
        """The tournaments or the ladders that have no board."""
        shown = [*self.knockouts, *(board.published for board in self.boards)]
        return [n for n in self.published if n.description.ladder == ladders and n not in shown]

    @cached_property
    def stamp(self) -> str:
        views = [each.view.stamp for each in self.published]
        return digest([design(), self.bulletin, self.under_way, views])


def front_pages(sections: Sequence[Section]) -> Iterator[Target]:
    for section in sections:
        key = section.bulletin.competition
        yield File(projector_path(key), section.stamp, partial(_projector_page, section))
        if key:
            yield _competition_page(key, section.bulletin)
            # A download always waits for a whole build.
            yield File(own_front_page(key), section.stamp, partial(_front_page, [section]), True)
    stamp = design(), [section.stamp for section in sections]
    yield File("index.html", stamp, partial(_front_page, sections))


def _front_page(sections: Sequence[Section]) -> str:
    return render("index.html", "index.html", sections=sections).text


def _projector_page(section: Section) -> str:
    board, key = section.boards[0] if section.boards else None, section.bulletin.competition
    if board and _playlists.get(key, ("",))[0] != (stamp := digest(board.published.view.stamp)):
        _playlists[key] = stamp, playlist(board.published.view, board.standings)
    return render(
        projector_path(key),
        "projector.html",
        section=section,
        board=board,
        is_revealed=bool(board and board.is_the_final and not board.standings.provisional),
        games=_playlists[key][1] if board else [],
    ).text


def _competition_page(competition: int, bulletin: Bulletin) -> Page:
    return render(
        competition_path(competition),
        "competition.html",
        bulletin=bulletin,
        settings=bulletin.settings,
        limits=read_limits(bulletin.settings.limits),
        terms=dict(_terms(bulletin.settings)),
        version=portable_wheel.RELEASE,
        python=portable_wheel.PYTHON,
        wheel=portable_wheel.wheel_name(),
    )


def _terms(settings: Settings) -> Iterator[tuple[str, str]]:
    for milestone in settings.milestones:
        moment = spoken_time(milestone.deadline.seconds, settings.time_zone)
        yield (
            f"Milestone {milestone.name}",
            f"{moment}. The entries of that moment play a round robin.",
        )
    if settings.HasField("deadline"):
        moment = spoken_time(settings.deadline.seconds, settings.time_zone)
        yield "Deadline", f"{moment}. The final follows."
        yield "Extensions", "The final is shown when the last extension has ended."
    if settings.hold_final:
        yield "The final's results", "They are shown once the host publishes them."
    if settings.HasField("ladder_freeze") and settings.HasField("deadline"):
        start = settings.deadline.seconds - settings.ladder_freeze.seconds
        moment = spoken_time(start, settings.time_zone)
        yield "The freeze", f"From {moment}, no new results are shown until the final's are."
    if settings.ladder:
        aim = f"It plays until every rating is within {settings.ladder_precision:,} Elo."
        yield "The ladder", f"It rates each new entry at once. {aim}"
        graded = "the milestones and the final" if settings.milestones else "the final"
        yield "Prizes and grades", f"They come from {graded}, and not from the ladder."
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
    if settings.divisions:
        yield "Divisions", f"{', '.join(settings.divisions)}. All teams play together."
    if settings.approve_teams:
        yield "Joining", "A team that joins by the link can submit once the host has approved it."
