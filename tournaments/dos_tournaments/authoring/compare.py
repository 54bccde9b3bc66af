"""Playing a new bot and an old one on duplicate deals, until a sequential test is clear."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import trio

from dos_referee.limits import Limits
from dos_referee.rules.deal import Deal, secret_from_seed
from dos_referee.rules.settings import USUAL_TARGET, Rules
from dos_referee.seats.report import SeatReport
from dos_referee.sitting import Sitting
from dos_referee.table import GameResult
from dos_tournaments.authoring.sequential import Finding, Lead, Measure, PairedTest, SequentialTest
from dos_tournaments.scheduling.plan import Entrant
from dos_tournaments.workers.interface import Workers
from dos_tournaments.workers.retries import play_with_retries

MOST_DEALS = 20_000
_SHORTEST_BLOCK = 32  # With two seats, the test can say nothing before 25 deals.
_LONGEST_BLOCK = 128
NEW, OLD, FIRST_OPPONENT = range(3)  # Places in `Duel.bots`.
Played = tuple[GameResult, Sequence[SeatReport]]  # A game, with the reports of its sitting.


class Seating(NamedTuple):
    """One game of a deal. A bot has one seat, and copies of its rival have the others."""

    bot: int  # These two are places in `Duel.bots`.
    rival: int
    seat: int

    def in_seat(self, seat: int) -> int:
        return self.bot if seat == self.seat else self.rival


NEW_SITS_FIRST = Seating(NEW, OLD, 0)


@dataclass(frozen=True)
class Duel:
    """The new bot plays each deal from every seat, against the old one.

    With `opponents`, the two never meet. Each plays every deal against every opponent instead.
    """

    new: Entrant
    old: Entrant
    rules: Rules
    limits: Limits
    seed: str
    opponents: tuple[Entrant, ...] = ()

    @property
    def bots(self) -> tuple[Entrant, ...]:
        return self.new, self.old, *self.opponents

    @cached_property
    def seatings(self) -> list[Seating]:
        """The games of each deal, in the order in which its test takes them."""
        field = range(FIRST_OPPONENT, len(self.bots))
        pairs = [(bot, rival) for rival in field for bot in (NEW, OLD)] or [(NEW, OLD)]
        return [Seating(*pair, seat) for pair in pairs for seat in range(self.rules.seats)]

    def test(self, margin: float, by: Measure) -> SequentialTest:
        if self.opponents:
            return PairedTest(margin, by, self.rules.seats, len(self.opponents))
        return SequentialTest(margin, by, self.rules.seats)

    def sitting(self, seating: Seating, deals: Iterable[int]) -> Sitting:
        seated = [self.bots[seating.in_seat(seat)] for seat in range(self.rules.seats)]
        secret = secret_from_seed(self.seed)
        return Sitting(
            self.rules,
            self.limits,
            tuple(entrant.bundle for entrant in seated),
            tuple(Deal.of(secret, number) for number in deals),
            params=tuple(entrant.params for entrant in seated),
        )


@dataclass
class Forfeits:
    """The games that one bot forfeited, and all that is known of the first."""

    games: int = 0
    deal: int = 0
    seating: Seating = NEW_SITS_FIRST
    reason: str = ""
    log: str = ""


class Comparison:
    def __init__(self, duel: Duel, test: SequentialTest) -> None:
        self.duel, self.test = duel, test
        self.forfeits = [Forfeits() for _ in duel.bots]
        # With no opponents: the deals that the new bot won from every seat, and those that it lost.
        self.won: list[int] = []
        self.lost: list[int] = []
        # With opponents: the first game that the new bot lost, and the old one won in its place.
        self.setback: tuple[int, Seating] | None = None

    def games_of(self, bot: int) -> int:
        return self.test.deals * sum(bot in (each.bot, each.rival) for each in self.duel.seatings)

    @property
    def broken(self) -> list[int]:
        """The bots that forfeited half of their games, which then say nothing of skill."""
        return [bot for bot, each in enumerate(self.forfeits) if self.is_half(each.games, bot)]

    def is_half(self, games: int, bot: int) -> bool:
        """Whether so many games are at least half of those that the bot played."""
        return 2 * games >= max(self.games_of(bot), 1)

    def add(self, deal: int, played: Sequence[Played]) -> None:
        """Counts a deal, whose games are in the order of the duel's seatings."""
        leads = {}
        for seating, (game, reports) in zip(self.duel.seatings, played, strict=True):
            leads[seating] = lead_of(seating.seat, game)
            firsts = {seating.in_seat(each.seat): each for each in reversed(game.record.forfeits)}
            for bot, forfeit in firsts.items():
                known = self.forfeits[bot]
                if not known.games:
                    known.deal, known.seating = deal, seating
                    known.reason, known.log = forfeit.reason, reports[forfeit.seat].log
                known.games += 1
        self.test.add(list(leads.values()))
        if self.duel.opponents:
            self.setback = self.setback or _setback_in(deal, leads)
        elif all(lead.wins > 0 for lead in leads.values()):
            self.won.append(deal)
        elif all(lead.wins < 0 for lead in leads.values()):
            self.lost.append(deal)


def _setback_in(deal: int, leads: Mapping[Seating, Lead]) -> tuple[int, Seating] | None:
    for seating, lead in leads.items():
        if lead.wins < 0 < leads[seating._replace(bot=OLD)].wins:
            return deal, seating
    return None


def lead_of(seat: int, game: GameResult) -> Lead:
    if game.winner is None:
        return Lead(0, 0)
    rules, scores = game.record.rules, list(game.scores)
    for forfeit in game.record.forfeits:  # Or a bot could save points by giving up in time.
        scores[forfeit.seat] = 0
        scores[game.winner] = max(scores[game.winner], rules.target, USUAL_TARGET[rules.edition])
    others = (sum(scores) - scores[seat]) / (rules.seats - 1)
    wins = 1 if game.winner == seat else 0
    return Lead(wins - 1 / rules.seats, scores[seat] - others)


def _blocks(fewest_deals: int, most_deals: int, longest: int) -> Iterator[range]:
    """Yields blocks of deals: short where play may soon stop, else long to start fewer bots."""
    first = 1
    while first <= most_deals:
        size = min(max(first // 4, fewest_deals + 1 - first, _SHORTEST_BLOCK), longest)
        yield range(first, min(first + size, most_deals + 1))
        first += size


async def compare_bots(
    workers: Workers,
    duel: Duel,
    test: SequentialTest,
    most_deals: int,
    on_deal: Callable[[Sequence[Played]], object] | None = None,
    fewest_deals: int = 0,
    longest_block: int = _LONGEST_BLOCK,
) -> Comparison:
    """Plays until the test is clear. Deals count in their own order, whichever finish first."""
    comparison = Comparison(duel, test)
    seatings = duel.seatings
    finished: dict[tuple[int, Seating], Played] = {}
    blocks = _blocks(fewest_deals, most_deals, longest_block)
    work = ((block, each) for block in blocks for each in seatings)

    def count_what_is_complete() -> None:
        deal = test.deals + 1
        while all((deal, seating) in finished for seating in seatings):
            played = [finished.pop((deal, seating)) for seating in seatings]
            comparison.add(deal, played)
            if on_deal:
                on_deal(played)
            is_hopeless = deal >= _SHORTEST_BLOCK and bool(comparison.broken)
            if deal >= fewest_deals and (is_hopeless or test.finding is not Finding.UNDECIDED):
                players.cancel_scope.cancel()
                finished.clear()
            deal += 1

    async def keep_playing() -> None:
        for block, seating in work:
            result = await play_with_retries(workers, duel.sitting(seating, block))
            await trio.lowlevel.checkpoint_if_cancelled()
            for deal, game in zip(block, result.games, strict=True):
                finished[deal, seating] = game, result.seats
            count_what_is_complete()

    async with trio.open_nursery() as players:
        for _ in range(workers.capacity):
            players.start_soon(keep_playing)
    return comparison
