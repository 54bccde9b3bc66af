"""Checking that a published schedule is whole and fair."""

from collections.abc import Iterator
from itertools import zip_longest
from math import comb

import numpy as np

from dos_proto.v1.results_pb2 import Bracket, Match, Stage, Tournament
from dos_tournaments.ratings.meetings import group_labels
from dos_tournaments.ratings.outcomes import Ints, Outcomes
from dos_tournaments.scheduling import bracket
from dos_tournaments.scheduling.late_entry import LATE_BOT
from dos_tournaments.scheduling.round_robin import Shape, fewest_lineups

_NOT_ROTATED = "The schedule does not play each lineup's deals once in every rotation."


def check_round_robin(
    description: Tournament, bots: int, stated: int, deal: Ints, seating: Ints
) -> Iterator[str]:
    """Each deal is played by the stated number of lineups, once in each rotation.

    `deal` and `seating` have a row for each game.
    """
    shape, dealt = Shape(bots, seating.shape[1], stated), 0
    for stage in description.stages:
        if stage.first_deal != dealt + 1 or not stage.deals:
            yield f"The stages skip or repeat deals at deal {stage.first_deal}."
            return
        dealt += stage.deals
    if dealt != description.deals or deal.min() < 1 or deal.max() != dealt:
        yield f"The schedule does not give each of {description.deals:,} deals its lineups."
        return
    if not fewest_lineups(bots, shape.seats) <= stated <= comb(bots, shape.seats):
        yield f"The schedule of {bots:,} bots cannot have {stated:,} lineups for each deal."
        return
    for number, stage in enumerate(description.stages, 1):
        in_stage = (deal >= stage.first_deal) & (deal < stage.first_deal + stage.deals)
        if problem := _stage_problem(shape, number, stage, deal[in_stage], seating[in_stage]):
            yield problem
            return
    if not _is_rotated(deal, seating):
        yield _NOT_ROTATED


def check_late_entry(
    description: Tournament, bots: int, deal: Ints, seating: Ints
) -> Iterator[str]:
    """Each deal has one lineup, in every rotation. The late bot meets all others equally often."""
    seats = seating.shape[1]
    in_one_stage = [(stage.first_deal, stage.deals) for stage in description.stages] == [
        (1, description.deals)
    ]
    expected = np.arange(1, description.deals + 1).repeat(seats)
    if not (in_one_stage and np.array_equal(np.sort(deal), expected)):
        yield f"The schedule does not give each of {description.deals:,} deals one lineup."
    elif not _is_rotated(deal, seating):
        yield _NOT_ROTATED
    elif not (seating == LATE_BOT).any(axis=1).all():
        yield "The late bot does not play in every game."
    elif np.ptp(np.delete(np.bincount(seating.ravel(), minlength=bots), LATE_BOT)):
        yield "The late bot meets some of the field more often than others."


def check_knockout(description: Tournament, bots: int, deal: Ints, seating: Ints) -> Iterator[str]:
    """One secret gives all the deals, and each deal is played once from each seat."""
    planned, stages = description.bracket, description.stages
    if len(planned.seeds) != bots or not 2 <= bots <= bracket.MOST_ENTRIES or not planned.deals:
        yield "The bracket does not fit the entries."
    elif [stage.first_deal for stage in stages] != [1] or deal.min() < 1:
        yield "A knock-out must have one secret for all its deals."
    elif seating.shape[1] != 2 or len(deal) != 2 * len(np.unique(deal)):
        yield "The schedule does not give each deal one pair of bots."
    elif not _is_rotated(deal, seating):
        yield _NOT_ROTATED


def check_matches(published: Bracket, outcomes: Outcomes) -> Iterator[str]:
    """Each match follows from the seeds and its games. One of a disqualified bot has none."""
    names = dict(zip(outcomes.entries, outcomes.names, strict=True))
    if published.seeds[:] != [names.get(entry, "") for entry in range(len(published.seeds))]:
        yield "The seeds are not the entries, in their order."
        return
    counted: list[int] = []

    def decide(number: int, match: Match) -> None:
        if all(entry in names for entry in match.entries):
            games = bracket.games_of(number, published.deals, outcomes)
            games = games.among(games.bots_of(match.entries))
            bracket.score(match, games, published.deals)
            counted.extend(np.repeat(np.arange(match.deals) + number * published.deals + 1, 2))
        elif number < len(published.matches):
            claim = published.matches[number]
            if claim.winner in match.entries:
                match.winner, match.ending = claim.winner, claim.ending

    true = bracket.matches_of(len(published.seeds), decide)
    for number, (claim, fact) in enumerate(zip_longest(published.matches, true), 1):
        if claim != fact or not fact.ending:
            yield f"Match {number} is not what the seeds and the games give."
            return
    if not np.array_equal(counted, np.sort(outcomes.deal)):
        yield "Some games are not those that their matches called for."


def _stage_problem(whole: Shape, number: int, stage: Stage, deal: Ints, seating: Ints) -> str:
    players = list(stage.contenders or range(whole.entries))
    if number == 1 and stage.contenders:
        return "The first stage must be played by all the bots."
    if len(players) < whole.seats or np.unique(seating).tolist() != players:
        return f"Stage {number} is not played by {'its contenders' if stage.contenders else 'all'}."
    shape = whole.among(len(players)) if stage.contenders else whole
    if (np.bincount(deal - stage.first_deal, minlength=stage.deals) != shape.games(1)).any():
        return (
            f"The schedule does not give each deal of stage {number} its {shape.lineups:,} lineups."
        )
    if shape.seats == 2 and not shape.is_complete:
        pairs = np.searchsorted(players, seating)
        planned = stage.planned_deals or stage.deals
        one_meeting = 2 * -(-planned // shape.blocks(planned))
        if np.ptp(np.bincount(pairs.ravel())) > 2 * one_meeting:
            return f"Stage {number} gives some bots far fewer games than others."
        if group_labels(pairs, shape.entries).max() > 0:
            return f"Stage {number} splits the bots into groups that never meet."
    return ""


def _is_rotated(deal: Ints, seating: Ints) -> bool:
    seatings = np.column_stack([deal, seating])
    turned = np.column_stack([deal, np.roll(seating, 1, axis=1)])
    lineups = np.unique(np.column_stack([deal, np.sort(seating)]), axis=0)
    distinct = np.unique(seatings, axis=0)
    return bool(
        len(distinct) == len(seatings) == len(lineups) * seating.shape[1]
        and np.diff(lineups[:, 1:]).all()
        and np.array_equal(distinct, np.unique(turned, axis=0))
    )
