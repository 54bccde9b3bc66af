"""Playing a new bot against an old one on duplicate deals, until a sequential test is clear."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import trio

from dos_referee.limits import Limits
from dos_referee.rules.deal import Deal, secret_from_seed
from dos_referee.rules.settings import USUAL_TARGET, Rules
from dos_referee.seats.report import SeatReport
from dos_referee.sitting import Sitting
from dos_referee.table import GameResult
from dos_tournaments.authoring.sequential import Finding, Lead, SequentialTest
from dos_tournaments.scheduling.plan import Entrant
from dos_tournaments.workers.interface import Workers
from dos_tournaments.workers.retries import play_with_retries

MOST_DEALS = 20_000
_SHORTEST_BLOCK = 32  # With two seats, the test can say nothing before 25 deals.
_LONGEST_BLOCK = 128


@dataclass(frozen=True)
class Duel:
    """The new bot takes each seat in turn, and copies of the old one take the others."""

    new: Entrant
    old: Entrant
    rules: Rules
    limits: Limits
    seed: str

    def sitting(self, new_seat: int, deals: Iterable[int]) -> Sitting:
        seated = [self.new if seat == new_seat else self.old for seat in range(self.rules.seats)]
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
    """The games that one of the two bots forfeited, and all that is known of the first."""

    games: int = 0
    deal: int = 0
    new_seat: int = 0
    reason: str = ""
    log: str = ""


@dataclass
class Comparison:
    duel: Duel
    test: SequentialTest
    won: list[int] = field(default_factory=list)  # The deals that the new bot won from every seat.
    lost: list[int] = field(default_factory=list)
    # The new bot's and the old one's.
    forfeits: tuple[Forfeits, Forfeits] = field(default_factory=lambda: (Forfeits(), Forfeits()))

    @property
    def has_a_broken_bot(self) -> bool:
        return any(self.is_broken(forfeits.games) for forfeits in self.forfeits)

    def is_broken(self, forfeits: int) -> bool:
        """Whether so many forfeits are half of the games, which then say nothing of skill."""
        return 2 * forfeits >= max(self.test.deals * self.duel.rules.seats, 1)

    def add(self, deal: int, played: Sequence[tuple[GameResult, Sequence[SeatReport]]]) -> None:
        """Counts a deal: each game with its reports, in the order of the new bot's seats."""
        leads = [lead_of(seat, game) for seat, (game, _) in enumerate(played)]
        self.test.add(leads)
        for seat, (game, reports) in enumerate(played):
            firsts = {each.seat != seat: each for each in reversed(game.record.forfeits)}
            for is_old, forfeit in firsts.items():
                known = self.forfeits[is_old]
                if not known.games:
                    known.deal, known.new_seat = deal, seat
                    known.reason, known.log = forfeit.reason, reports[forfeit.seat].log
                known.games += 1
        if all(lead.wins > 0 for lead in leads):
            self.won.append(deal)
        elif all(lead.wins < 0 for lead in leads):
            self.lost.append(deal)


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


def _blocks(fewest_deals: int, most_deals: int) -> Iterator[range]:
    """Yields blocks of deals: short where play may soon stop, else long to start fewer bots."""
    first = 1
    while first <= most_deals:
        size = min(max(first // 4, fewest_deals + 1 - first, _SHORTEST_BLOCK), _LONGEST_BLOCK)
        yield range(first, min(first + size, most_deals + 1))
        first += size


async def compare_bots(
    workers: Workers,
    duel: Duel,
    test: SequentialTest,
    most_deals: int,
    on_progress: Callable[[], object] | None = None,
    fewest_deals: int = 0,
) -> Comparison:
    """Plays until the test is clear. Deals count in their own order, whichever finish first."""
    comparison = Comparison(duel, test)
    seats = range(duel.rules.seats)
    finished: dict[tuple[int, int], tuple[GameResult, Sequence[SeatReport]]] = {}
    work = ((block, seat) for block in _blocks(fewest_deals, most_deals) for seat in seats)

    def count_what_is_complete() -> None:
        deal = test.deals + 1
        while all((deal, seat) in finished for seat in seats):
            comparison.add(deal, [finished.pop((deal, seat)) for seat in seats])
            is_hopeless = deal >= _SHORTEST_BLOCK and comparison.has_a_broken_bot
            if deal >= fewest_deals and (is_hopeless or test.finding is not Finding.UNDECIDED):
                players.cancel_scope.cancel()
                finished.clear()
            deal += 1
        if on_progress and test.deals:
            on_progress()

    async def keep_playing() -> None:
        for block, seat in work:
            result = await play_with_retries(workers, duel.sitting(seat, block))
            await trio.lowlevel.checkpoint_if_cancelled()
            for deal, game in zip(block, result.games, strict=True):
                finished[deal, seat] = game, result.seats
            count_what_is_complete()

    async with trio.open_nursery() as players:
        for _ in range(workers.capacity):
            players.start_soon(keep_playing)
    return comparison
