"""The page of each bot, in a tournament or on a ladder."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from dos_proto.v1.standings_pb2 import Standing, Standings
from dos_referee.limits import KIB
from dos_referee.rules.settings import Edition
from dos_tournaments.ratings.divisions import count_teams
from dos_tournaments.results.view import Conduct
from dos_tournaments.site.addresses import bot_path
from dos_tournaments.site.game_lists import GameList, GameLists
from dos_tournaments.site.pairings import CrossTable, Pairing
from dos_tournaments.site.published import Appearance, Published, version_of
from dos_tournaments.site.rating_chart import ChartRow, Scale, rating_charts
from dos_tournaments.site.rating_history import RatingHistory
from dos_tournaments.site.rendering import render
from dos_tournaments.site.replays import Shown
from dos_tournaments.site.writer import Page

_REASONS = 20  # A reason can hold a number that the bot chose, so there is no end to them.
# What is counted, in how many turns, and its name.
_HABITS = [
    ("cards", 1, "Cards played a turn"),
    ("colour_matches", 100, "Colour matches in 100 turns"),
    ("draws", 100, "Draws in 100 turns"),
]


class Forfeits(NamedTuple):
    verdict: str
    reason: str
    games: int
    first_game: int


@dataclass(frozen=True)
class BotPage:
    """What the page shows. Each part that is empty is left out."""

    line: Standing
    version: str
    place: ChartRow | None  # None if this result does not count.
    ranked: int  # How many teams there are.
    replaced_by: ChartRow | None = None
    games: dict[str, GameList] = field(default_factory=dict)
    recent: Sequence[Shown] = ()
    forfeits: Sequence[Forfeits] = ()
    other_reasons: int = 0
    opponents: Sequence[Pairing] = ()
    opponents_of: int = 0  # The earlier version that met them, if its entry has yet to play.
    habits: Sequence[tuple[str, str, str]] = ()
    costs: dict[str, str] = field(default_factory=dict)
    appearances: Sequence[Appearance] = ()
    history: RatingHistory | None = None
    versions: Sequence[Standing] = ()
    older_versions: int = 0

    @property
    def scale(self) -> Scale:
        return Scale.around([*self.versions, *(each.line for each in self.appearances)])

    @property
    def usual_group(self) -> int:
        """The group of its first version that is rated."""
        return next((line.group for line in self.versions if line.group), 0)


def bot_page(published: Published, path: str, several_groups: bool, bot: BotPage) -> Page:
    return render(path, "bot.html", published=published, bot=bot, several_groups=several_groups)


def bot_pages(
    published: Published, standings: Standings, cross: CrossTable, games: GameLists | None
) -> Iterator[Page]:
    """The pages of a tournament's bots. There are no `games` while they are closed."""
    view, conduct = published.view, published.view.conduct()
    edition = view.rules.edition
    everyone = _habits(sum((each.style for each in conduct.values()), Counter[str]()), edition)
    final = published.final or published
    charts = rating_charts(final.standings(), link=final.link_to)
    rows = [row for chart in charts for row in chart.rows]
    by_link, by_name = {row.link: row for row in rows}, {row.line.bot: row for row in rows}
    for line, cells in zip(standings.standings, cross.values(), strict=True):
        entry, own = view.entries[line.entry], conduct.get(line.entry, Conduct())
        path = bot_path(line.entry)
        place = by_link.get(f"../{published.folder}/{path}" if published.final else path)
        page = BotPage(
            line,
            version_of(entry),
            place=place,
            ranked=count_teams(row.line for row in rows),
            replaced_by=None if place else by_name[line.bot],
            games=games.of_bot(line.entry) if games else {},
            forfeits=[
                Forfeits(*cause, count, own.example[cause])
                for cause, count in own.forfeits.most_common(_REASONS)
            ],
            other_reasons=max(len(own.forfeits) - _REASONS, 0),
            opponents=[cell for cell in cells if cell],
            habits=[
                (name, value, everyone[name]) for name, value in _habits(own.style, edition).items()
            ],
            costs=_costs(own, line.games),
            appearances=published.histories.get(entry.owner, []),
        )
        yield bot_page(published, path, standings.groups > 1, page)


def _habits(style: Counter[str], edition: str) -> dict[str, str]:
    turns, due = style["turns"], style["calls"] + style["missed_calls"]
    if not turns:
        return {}
    habits = {
        name: f"{per * style[key] / turns:.{2 if per == 1 else 1}f}"
        for key, per, name in _HABITS
        if key != "colour_matches" or edition == Edition.FIRST
    }
    return habits | {"Calls of DOS missed": f"{style['missed_calls'] / max(due, 1):.1%}"}


def _costs(own: Conduct, games: int) -> dict[str, str]:
    if not (own.decisions and games):
        return {}
    costs = {
        "CPU time a decision": _time(own.seconds / own.decisions),
        "CPU time a game": _time(own.seconds / games),
        "Decisions": f"{own.decisions:,}",
    }
    if own.peak_memory_kib:  # Only the sandbox measures it.
        costs["Peak memory"] = f"{own.peak_memory_kib / KIB:,.0f} MiB"
    return costs


def _time(seconds: float) -> str:
    return f"{seconds:,.1f} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"
