"""A knock-out: who meets whom, when a match ends, and how far each entry came.

Entries are numbered by their seeds, from 0. The server and `dos verify` both follow these rules.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from dos_proto.v1 import results_pb2
from dos_proto.v1.results_pb2 import Bracket, Match
from dos_proto.v1.standings_pb2 import Standings
from dos_tournaments.ratings.outcomes import Outcomes
from dos_tournaments.ratings.running_mean import SCALE_OF_WINS, Sums
from dos_tournaments.scheduling.schedule import Block, in_every_rotation

MOST_ENTRIES = 128
_FIRST_LOOK = 32  # Fewer deals could hardly show a side better.
_LONGEST_BLOCK = 64
# In place of an entry:
_NOBODY = -1
_UNDECIDED = -2


def matches_of(entries: int, decide: Callable[[int, Match], object]) -> list[Match]:
    """Every match, in order. `decide` gets each that has two sides, with its index, to fill in."""
    matches: list[Match] = []

    def play(sides: Sequence[int], round_: int, for_third_place: bool = False) -> tuple[int, int]:
        """Adds a match, and gives its winner and its loser."""
        known = [side for side in sides if side >= 0]
        match = Match(round=round_, for_third_place=for_third_place, entries=known)
        if len(known) == 2:
            decide(len(matches), match)
        elif known and _NOBODY in sides:
            match.winner, match.ending = known[0], results_pb2.MATCH_ENDING_BYE
        matches.append(match)
        if not match.ending:
            return _UNDECIDED, _UNDECIDED
        return match.winner, next(side for side in sides if side != match.winner)

    still_in = [seed if seed < entries else _NOBODY for seed in _seeds_from_the_top(entries)]
    losers: list[int] = []
    for round_ in range(1, _rounds(entries) + 1):
        if len(still_in) == 2 and losers:
            play(losers, round_, for_third_place=True)
        results = [play(still_in[top : top + 2], round_) for top in range(0, len(still_in), 2)]
        still_in, losers = map(list, zip(*results, strict=True))
    return matches


def matches_to_play(entries: int) -> int:
    """How many matches are not byes."""
    return entries if entries > 3 else entries - 1


def games_of(number: int, budget: int, outcomes: Outcomes) -> Outcomes:
    """The games of the match with this index."""
    return outcomes.where((outcomes.deal - 1) // budget == number)


def score(match: Match, games: Outcomes, budget: int) -> None:
    """Counts a match's games, up to the look that ends it, or else to the last that is complete."""
    order = np.argsort(games.deal, kind="stable")
    seated = np.array(games.entries, np.int32)[games.seats[order]]
    # For each side, its wins in each deal.
    wins = [((seated == side) & games.won[order]).sum(axis=1) for side in match.entries]
    wins = [each[: len(each) // 2 * 2].reshape(-1, 2).sum(axis=1) for each in wins]
    match.wins[:] = [0, 0]
    for look in _looks(budget):
        if look > len(wins[0]):
            return
        match.deals, match.wins[:] = look, [int(each[:look].sum()) for each in wins]
        lead = (wins[0] - wins[1])[:look]
        mean = Sums(SCALE_OF_WINS, deals=look, total=lead.sum(), squares=(lead**2).sum()).mean()
        if mean.low > 0 or mean.high < 0:
            match.ending = results_pb2.MATCH_ENDING_SHOWN_BETTER
            break
    else:
        match.ending = results_pb2.MATCH_ENDING_OUT_OF_DEALS
    sides = zip(match.wins, match.entries, strict=True)
    _, match.winner = max(sides, key=lambda side: (side[0], -side[1]))


def next_blocks(number: int, match: Match, budget: int) -> Iterator[Block]:
    """The sittings that take an undecided match to its next look."""
    look = next(look for look in _looks(budget) if look > match.deals)
    for played in range(match.deals, look, _LONGEST_BLOCK):
        deals = min(_LONGEST_BLOCK, look - played)
        yield from in_every_rotation(match.entries[:], number * budget + played + 1, deals)


def ranks_within_reach(bracket: Bracket, entry: int) -> tuple[int, int]:
    """The best and the worst rank that an entry can still get. They are equal once it is out."""
    last = [match for match in bracket.matches if entry in match.entries][-1]
    later_rounds = bracket.matches[-1].round - last.round
    if later_rounds == 0:
        best, worst = (3, 4) if last.for_third_place else (1, 2)
    elif later_rounds == 1:
        best, worst = 1, 4
    else:
        best, worst = 1, 2**later_rounds + 1
    if not last.ending:
        return best, worst
    return (best, best) if last.winner == entry else (worst, worst)


def ranked_by(bracket: Bracket, rated: Standings) -> Standings:
    """The rated lines, ranked by how far each came. What a fit says of places is left out."""
    standings = Standings(error_rate=rated.error_rate, groups=rated.groups, anchor=rated.anchor)
    for entry in set(range(len(bracket.seeds))) - {line.entry for line in rated.standings}:
        if bracket.seeds[entry]:  # It has had only byes and walkovers.
            rated.standings.add(entry=entry, bot=bracket.seeds[entry])
    for line in rated.standings:
        line.best_rank, line.worst_rank = ranks_within_reach(bracket, line.entry)
        line.rank, line.more_deals = line.worst_rank, 0
        for field in ("better_than_next", "among_teams", "in_division"):
            line.ClearField(field)
    standings.standings.extend(sorted(rated.standings, key=lambda line: (line.rank, line.entry)))
    return standings


def _rounds(entries: int) -> int:
    return (entries - 1).bit_length()


def _seeds_from_the_top(entries: int) -> list[int]:
    """The first round, as it is drawn. The better two seeds are, the later they can meet."""
    seeds = [0]
    for _ in range(_rounds(entries)):
        seeds = [each for seed in seeds for each in (seed, 2 * len(seeds) - 1 - seed)]
    return seeds


def _looks(budget: int) -> Iterator[int]:
    """After how many deals a match is tested. The test allows any; doubling saves start-ups."""
    look = _FIRST_LOOK
    while look < budget:
        yield look
        look *= 2
    yield budget
