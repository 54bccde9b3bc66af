"""All the pages of one tournament. A page comes after those that it leads down to."""

from collections.abc import Iterator, Mapping

from dos_referee.limits import Limits
from dos_tournaments.site import findings
from dos_tournaments.site.bot_pages import bot_pages
from dos_tournaments.site.downloads import downloads
from dos_tournaments.site.game_lists import GameLists
from dos_tournaments.site.notable import notable_in_tournament, notable_list
from dos_tournaments.site.pairings import cross_table, pairing_pages, surprises
from dos_tournaments.site.published import Appearance, Newer, Published
from dos_tournaments.site.rating_chart import charts_with_late_entries
from dos_tournaments.site.rendering import Page, render
from dos_tournaments.site.replays import game_pages, games_to_show, is_closed
from dos_tournaments.store import games, summaries
from dos_tournaments.store.database import Database

_FEW_BOTS = 10  # Their cross-table is spelt out, and fits under the standings.
_SURPRISES = 8


def tournament_pages(
    database: Database,
    published: Published,
    history: Mapping[int, list[Appearance]],
    replays: str,
    newer: Newer | None,
) -> Iterator[Page]:
    tournament, standings = published.tournament, published.standings
    about = standings.tournament
    yield from downloads(standings)
    yield render("rules.html", "rules.html", about=about, limits=Limits(**tournament.limits))
    if tournament.expired:
        yield notable_list([])
        yield _standings_page(published, newer=newer, few=False, surprises=[], replays=False)
        return

    with database.read() as session:
        outcomes = games.outcomes(session, tournament)
        conduct = summaries.conduct(session, tournament)
    chosen = games_to_show(database, tournament, standings, outcomes, replays)
    cross = cross_table(standings, outcomes)
    few = len(cross) <= _FEW_BOTS

    yield notable_list(notable_in_tournament(chosen, standings))
    yield from game_pages(chosen, about)
    lists = None if is_closed(tournament) else GameLists(outcomes)
    yield from pairing_pages(cross, chosen, lists, about=about)
    yield from bot_pages(published, cross, conduct, history, lists, about=about)
    yield render("cross-table.html", "cross-table.html", about=about, cross=cross, few=few)
    surprising = surprises(cross)
    yield _standings_page(
        published,
        newer=newer,
        surprises=surprising[:_SURPRISES],
        other_surprises=len(surprising[_SURPRISES:]),
        cross=cross,
        few=few,
        replays=bool(chosen),
    )


def _standings_page(published: Published, **values: object) -> Page:
    standings = published.standings
    return render(
        "index.html",
        "tournament.html",
        about=standings.tournament,
        provisional=standings.provisional,
        headline=findings.headline(standings),
        warnings=list(findings.warnings(standings)),
        notes=list(findings.notes(standings)),
        charts=charts_with_late_entries(standings),
        has_late_entries=bool(standings.late_entries),
        removed=len(published.origins) - len(standings.standings),
        **values,
    )
