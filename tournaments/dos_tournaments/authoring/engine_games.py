"""The games that an engine is checked on: what to send, and what the referee would answer.

Random play almost never empties the stock or lasts 500 turns. So some rounds are played in a
way that does, and some decks are stacked to bring rare cards together.
"""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from random import Random

from dos_referee.errors import user_errors
from dos_referee.rules.cards import Card, Colour, write_cards
from dos_referee.rules.game import Game
from dos_referee.rules.log import Log
from dos_referee.rules.moves import CATCH, DRAW, PASS, Move
from dos_referee.rules.round import TURN_CAP, Round
from dos_referee.rules.settings import HOUSE_RULES, SEAT_COUNTS, Edition, Rules
from dos_tournaments.authoring import engine_protocol as protocol
from dos_tournaments.authoring.rare_rules import RARE_RULES, Step, tie_passes_over_a_lower_seat

DEFAULT_GAMES = 96
# Which cards come to the top of a stacked deck.
_STACKS: list[Callable[[Card], bool]] = [
    lambda card: False,
    lambda card: card.colour is None or card.number is None,
    lambda card: card.colour in (None, Colour.RED),
]
_TURNS_TO_ARRANGE_A_TIE = 8


@dataclass(frozen=True)
class Exchange:
    lines: list[str]  # Any shuffles, and then the line that gets an answer.
    expected: protocol.Fields


def rules_to_check(edition: str | None, seats: int | None) -> list[Rules]:
    """A rule set for each game in turn. The second edition has each mix of house rules."""
    with user_errors():
        return [
            Rules.of(each, count, None, () if each == Edition.FIRST else options)
            for options in ((), HOUSE_RULES, HOUSE_RULES[:1], HOUSE_RULES[1:])
            for count in ([seats] if seats else SEAT_COUNTS)
            for each in ([edition] if edition else list(Edition))
        ]


class CheckedGame:
    """One game to check an engine on. The same arguments always give the same game."""

    def __init__(self, rules: Rules, seed: str, number: int, claims: Collection[str]) -> None:
        # In a single round, the seats that did not win are tied. That matters after a forfeit.
        self._single_round = number % 5 == 0
        self.rules = replace(rules, target=1) if self._single_round else rules
        self._seed = f"{seed} {number}"
        self._number = number
        self._claims = claims

    def exchanges(self, unreached: set[str]) -> Iterator[Exchange]:
        """Yields the game's exchanges, and takes the rare rules it uses out of `unreached`."""
        for lines, game in self._play(unreached):
            yield Exchange(lines, protocol.state_fields(game))

    def position_after(self, exchanges: int) -> protocol.Fields:
        for count, (_, game) in enumerate(self._play(set()), 1):
            if count == exchanges:
                return protocol.position_fields(game)
        return {}

    def _play(self, unreached: set[str]) -> Iterator[tuple[list[str], Game]]:
        rng, log = Random(self._seed), Log(self.rules.seats)
        shuffler = _Shuffler(self._seed)
        game = Game.start(self.rules, shuffler, log)
        yield [*shuffler.take_lines(), f"game {protocol.write_rules(self.rules)}"], game
        positions = "positions" in self._claims and rng.random() < 0.5
        forfeits = "forfeits" in self._claims and (self._single_round or rng.random() < 0.1)
        player = _Player(rng, self._number)
        while not game.over:
            if forfeits and rng.random() < (0.005 if game.forfeited else 0.05):
                seat = rng.choice([s for s in range(self.rules.seats) if s not in game.forfeited])
                game.forfeit([seat])
                yield [f"forfeit {seat}"], game
                continue
            if positions and game.needs_decision and not player.plan and rng.random() < 0.1:
                rng.shuffle(game.round.stock)  # Or an engine could pass by ignoring the line.
                yield [protocol.write_fields(protocol.position_fields(game))], game
            now, move = game.round, player.choose(game.round, game.forfeited)
            before, told = now.copy(), len(log.events)
            game.play(move)
            step = Step(before, move, now, list(map(type, log.events[told:])))
            unreached -= {name for name in unreached if RARE_RULES[self.rules.edition][name](step)}
            yield [*shuffler.take_lines(), f"move {move}"], game


class _Shuffler:
    """Stacks some decks, and keeps each order for the engine."""

    def __init__(self, seed: str) -> None:
        self.seed = seed
        self._lines: list[str] = []

    def shuffle(self, cards: list[Card], round_number: int, reshuffles: int) -> list[Card]:
        rng = Random(f"{self.seed} {round_number} {reshuffles}")
        rises = rng.choice(_STACKS)
        order = sorted(cards, key=lambda card: rng.random() * (0.1 if rises(card) else 1))
        self._lines.append(f"shuffle {write_cards(order)}")
        return order

    def take_lines(self) -> list[str]:
        lines, self._lines = self._lines, []
        return lines


class _Player:
    """Chooses the moves of every seat."""

    def __init__(self, rng: Random, game_number: int) -> None:
        self._rng = rng
        # These are prime, so that each way of playing meets each rule set.
        self._hoards = game_number % 11 == 1
        self._drags_on = game_number % 7 == 2
        self._has_hoarded = False
        self.plan: list[Move] = []

    def choose(self, now: Round, forfeited: Collection[int]) -> Move:
        if forfeited:  # Let such a seat reach the target, which it must not win by.
            return now.legal[0] if now.seat in forfeited else self._drag_on(now)
        if self._hoards and now.number == 1 and not self._has_hoarded:
            return self._hoard(now)
        # In the second round, since the first is always dealt by the last seat.
        if self._drags_on and now.number == 2:
            if now.turns_taken == TURN_CAP - _TURNS_TO_ARRANGE_A_TIE and not now.turn_moves:
                self.plan = self._moves_to_a_tie(now)
            return self.plan.pop(0) if self.plan else self._drag_on(now)
        return self._shed(now) if self._rng.random() < 0.7 else self._rng.choice(now.legal)

    def _shed(self, now: Round) -> Move:
        if now.caller is not None:
            return CATCH if CATCH in now.legal else PASS
        if now.debts[now.seat] and len(now.hands[now.seat]) == 2 and DRAW in now.legal:
            return DRAW  # It may then come back to two cards, and be caught again.

        def worth(move: Move) -> float:
            return (1 if move.cards else 0) + move.bonus * len(move.cards) + self._rng.random()

        return max(now.legal, key=worth)

    def _hoard(self, now: Round) -> Move:
        """Draw until no card is left. In the first edition, the hands then shrink by laying."""
        if not now.stock and not now.discards and now.turn_moves == [DRAW]:
            self._has_hoarded = len(now.hands[now.seat]) <= 2
        if now.rules.edition is Edition.SECOND and now.turns_taken > 100:
            self._has_hoarded = True
        return now.legal[-1]

    def _drag_on(self, now: Round) -> Move:
        """Keep the hands small, but never go out."""
        if now.caller is not None:
            return self._rng.choice(now.legal)
        if any(move.cards for move in now.turn_moves):
            return now.legal[-1]
        spare = len(now.hands[now.seat]) - 2
        gentle = [move for move in now.legal if 0 < len(move.cards) <= spare and not move.bonus]
        return self._rng.choice(gentle) if gentle else now.legal[-1]

    def _moves_to_a_tie(self, now: Round) -> list[Move]:
        for _ in range(200):
            trial, moves = now.copy(), []
            assert isinstance(now.shuffler, _Shuffler)
            trial.shuffler = _Shuffler(now.shuffler.seed)  # The engine is not told of these.
            while trial.winner is None:
                moves.append(self._rng.choice(trial.legal))
                trial.play(moves[-1])
            if tie_passes_over_a_lower_seat(trial):
                return moves
        return []
