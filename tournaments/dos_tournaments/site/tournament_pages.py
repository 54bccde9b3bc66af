"""The folder of one tournament or ladder. A page comes after those that it leads down to."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby
from typing import Any

from dos_proto.v1.standings_pb2 import Standings
from dos_referee.errors import UserError
from dos_referee.protocol.json_form import as_dict
from dos_sdk.downloads import STANDINGS_JSON
from dos_tournaments.audit.files import AuditFile, audit_files
from dos_tournaments.ratings.counting import lines_that_count
from dos_tournaments.ratings.divisions import (
    DIVISION_COLUMNS,
    among_teams,
    division_cells,
    settled_by_division,
    team_place,
)
from dos_tournaments.results.view import ShownBatches
from dos_tournaments.site.bot_pages import bot_pages
from dos_tournaments.site.bracket_pages import bracket_pages
from dos_tournaments.site.game_lists import GameLists
from dos_tournaments.site.game_page import game_page, viewer_page
from dos_tournaments.site.game_pieces import pieces
from dos_tournaments.site.ladder_pages import LadderPages
from dos_tournaments.site.pairings import cross_table, pairing_pages, surprises
from dos_tournaments.site.published import Published
from dos_tournaments.site.rating_chart import division_charts, rating_charts
from dos_tournaments.site.rendering import render
from dos_tournaments.site.replays import games_to_show, recent_games
from dos_tournaments.site.wording import name_in_text
from dos_tournaments.site.writer import File, Folder, Page, Target, design
from dos_tournaments.spreadsheets.safe_csv import as_csv
from dos_tournaments.wording import results as words

_FEW_BOTS = 10  # Their cross-table is spelt out, and fits under the standings.
_SURPRISES = 8
_OF_A_LINE = ["rank", "bot", "elo", "low", "high", "games", "wins", "forfeits", "group"]
_OF_A_LINE += ["best_rank", "worst_rank", "better_than_next", "more_deals", "entry", "version"]
_COLUMNS = [*_OF_A_LINE, "late_entry", "team_rank", *DIVISION_COLUMNS]
_COUNTS = ["bot", "games", "wins", "forfeits", "entry", "version"]  # All that an unrated bot has.


def folder_of(published: Published, replays: str) -> Folder:
    """Its folder. Every build renews a ladder's, and the others wait for a whole one."""
    view, make = published.view, partial(_targets, published, replays)
    stamp = [design(), view.stamp, published.newer]
    if view.batches:
        stamp += [published.bulletin.zone, published.is_current_ladder and published.bulletin]
    elif published.is_knockout:
        stamp += [published.seeds_page]
    elif not published.description.expired:
        stamp += [published.histories, replays, published.final and published.final.view.stamp]
    return Folder(published.folder, stamp, make, may_wait=not view.batches)


def _targets(published: Published, replays: str) -> Iterator[Target]:
    view, standings = published.view, published.view.standings()
    tournament, numbers = standings.tournament, view.games.numbers
    if tournament.expired:  # They grow with the square of the bots.
        standings.ClearField("head_to_head")
    yield from _downloads(standings)
    standings = among_teams(standings)
    yield render("rules.html", "rules.html", published=published, stages=tournament.stages)
    if _has_audit(published):
        yield Folder("audit", view.stamp, lambda: _as_targets(audit_files(view)), may_wait=True)
    if not tournament.expired:
        yield pieces(view)
    closed_after = numbers.last if numbers.closed else None
    yield viewer_page(published.description, closed_after, numbers.expired, published.newer)
    if view.batches:
        yield from _of_ladder(published, standings, view.batches)
    elif published.is_knockout:
        yield from bracket_pages(published, standings, _has_audit(published))
    elif tournament.expired:
        yield _standings_page(published, standings)
    else:
        yield from _of_schedule(published, standings, replays)


def _of_ladder(
    published: Published, standings: Standings, batches: ShownBatches
) -> Iterator[Target]:
    pages = LadderPages(published, batches, standings)
    yield from pages.team_pages()
    yield _standings_page(
        published,
        standings,
        histories=pages.histories,
        recent=recent_games(published.view, batches),
        removed_teams=pages.removed_teams,
        some_expired=bool(batches.last_expired),
    )


def _of_schedule(published: Published, standings: Standings, replays: str) -> Iterator[Target]:
    view, outcomes = published.view, published.view.outcomes
    chosen = games_to_show(view, standings, outcomes, replays)
    cross = cross_table(standings, outcomes)
    lists = None if view.games.numbers.closed else GameLists(outcomes)
    for each in chosen:
        if each.has_text:
            yield game_page(each.game, published.description, published.newer)
    yield from pairing_pages(cross, chosen, lists, published=published)
    yield from bot_pages(published, standings, cross, lists)
    if published.final:
        yield _standings_page(published, standings)
        return
    few, surprising = len(cross) <= _FEW_BOTS, surprises(cross)
    yield render("cross-table.html", "cross-table.html", published=published, cross=cross, few=few)
    yield _standings_page(
        published,
        standings,
        cross=cross if few else None,
        surprises=surprising[:_SURPRISES],
        other_surprises=len(surprising[_SURPRISES:]),
        has_replays=bool(chosen),
    )


def _standings_page(published: Published, standings: Standings, **extras: Any) -> Page:
    return render(
        "index.html",
        "standings.html",
        published=published,
        standings=standings,
        headline=words.headline(standings),
        notice=published.notice(standings),
        notes=list(words.notes(standings, name_in_text)),
        late_entries=words.LATE_ENTRIES if standings.late_entries or published.final else "",
        charts=rating_charts(standings, link=published.link_to),
        divisions=division_charts(standings, published.link_to),
        removed_entries=0 if published.view.batches else len(published.view.disqualified),
        has_audit=_has_audit(published),
        extras=defaultdict(lambda: None, extras),
    )


def _downloads(standings: Standings) -> Iterator[Page]:
    yield Page(STANDINGS_JSON, json.dumps(as_dict(standings), separators=(",", ":")) + "\n")
    rows, settled = [], settled_by_division(standings)
    for line, late_entry in lines_that_count(standings):
        known = _OF_A_LINE if line.group or line.rank else _COUNTS
        cells = {key: cell for key, cell in as_dict(line).items() if key in known}
        cells |= {"late_entry": late_entry or "", "team_rank": team_place(line).rank or ""}
        rows.append(cells | division_cells(line, settled))
    yield Page("standings.csv", as_csv(_COLUMNS, rows))


def _has_audit(published: Published) -> bool:
    """Whether it has audit files of its own. A late entry's are among its final's."""
    try:
        published.view.check_auditable()
    except UserError:
        return False
    return not published.final


def _as_targets(files: Iterable[AuditFile]) -> Iterator[Target]:
    for folder, group in groupby(files, lambda file: file.path.rpartition("/")[0]):
        targets = [File(n.path.rpartition("/")[2], n.stamp, n.lines) for n in group]
        if folder:
            yield Folder(folder, [each.stamp for each in targets], targets.copy)
        else:
            yield from targets
