"""A knock-out's pages: its bracket, and the projector that reveals it match by match."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, groupby
from typing import NamedTuple

import numpy as np

from dos_proto.v1.results_pb2 import MATCH_ENDING_BYE, MATCH_ENDING_SHOWN_BETTER, Match
from dos_proto.v1.standings_pb2 import Standings
from dos_referee.records.replay import Replay
from dos_tournaments.results.view import View
from dos_tournaments.scheduling.bracket import games_of
from dos_tournaments.site.addresses import REVEAL
from dos_tournaments.site.published import Published
from dos_tournaments.site.rendering import render
from dos_tournaments.site.writer import Page
from dos_tournaments.wording import brackets


@dataclass(frozen=True)
class Side:
    seed: int
    name: str
    wins: int | None
    has_won: bool
    known_after: int | None  # The step of the reveal that shows that it came this far.


class Game(NamedTuple):
    number: int
    rounds: int  # The reveal plays only the last, since a whole game takes minutes.


@dataclass(frozen=True)
class Card:
    """A match, as it is drawn. In the reveal, its game is one step, and its result the next."""

    match: Match
    round_name: str
    sides: list[Side]
    ending: str
    ending_in_brief: str
    game: Game | None
    game_step: int | None
    result_step: int | None

    @property
    def style(self) -> str:
        if self.match.ending == MATCH_ENDING_BYE:
            return "bye"
        return "settled" if self.match.ending == MATCH_ENDING_SHOWN_BETTER else "unsettled"


def bracket_pages(published: Published, standings: Standings, has_audit: bool) -> Iterator[Page]:
    bracket, cards = published.description.bracket, list(_cards(published.view))
    tree = [card for card in cards if not card.match.for_third_place]
    values = {
        "published": published,
        "rounds": [list(each) for _, each in groupby(tree, lambda card: card.match.round)],
        "third_place": [card for card in cards if card.match.for_third_place],
        "champion": brackets.champion(bracket),
    }
    yield render("bracket.css", "bracket.css")  # A site with no knock-out does without it.
    yield render(REVEAL, "bracket-projector.html", cards=cards, **values)
    yield render(
        "index.html",
        "bracket.html",
        standings=standings,
        notice=published.notice(standings),
        method=brackets.METHOD,
        has_audit=has_audit,
        **values,
    )


def _cards(view: View) -> Iterator[Card]:
    bracket, games, steps = view.description.bracket, _games_to_watch(view), count()
    last_step: dict[int, int] = {}  # By entry.
    for number, match in enumerate(bracket.matches):
        wins = dict(zip(match.entries, match.wins, strict=False))
        sides = [
            Side(
                entry + 1,
                brackets.side(bracket, entry),
                wins.get(entry),
                bool(match.ending) and match.winner == entry,
                last_step.get(entry),
            )
            for entry in match.entries
        ]
        game_step = next(steps) if number in games else None
        result_step = None
        if len(match.entries) == 2:
            result_step = next(steps)
            last_step |= dict.fromkeys(match.entries, result_step)
        name, ending = brackets.round_name(bracket, match), brackets.ending(bracket, match)
        yield Card(match, name, sides, *ending, games.get(number), game_step, result_step)


def _games_to_watch(view: View) -> dict[int, Game]:
    """For each match that has games, the closest that its winner won without a forfeit."""
    bracket, chosen = view.description.bracket, {}
    if view.games.numbers.closed:
        return {}
    outcomes = view.outcomes
    margin = dict(zip(outcomes.number.tolist(), view.drama(outcomes).margin.tolist(), strict=True))
    for number, match in enumerate(bracket.matches):
        games = games_of(number, bracket.deals, outcomes)
        if len(games.number):
            is_winners = ((np.array(games.entries)[games.seats] == match.winner) & games.won).any(
                axis=1
            )
            margins = [margin[game] for game in games.number.tolist()]
            best = np.lexsort((margins, games.forfeited != 0, ~is_winners))[0]
            (game,) = view.games.stored([int(games.number[best])])
            rounds = max((step.round for step in Replay.of(game.record)), default=1)
            chosen[number] = Game(game.number, rounds)
    return chosen
