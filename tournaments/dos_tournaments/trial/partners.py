"""The bot's partners in a trial. The referee plays them, and they see and arrange the stock."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from random import Random

from dos_referee.rules.cards import Card, CardKind
from dos_referee.rules.game import Game
from dos_referee.rules.moves import DRAW, PASS, Move
from dos_referee.rules.round import Round
from dos_referee.rules.view import Phase
from dos_tournaments.trial.scenes import Scene

Style = Callable[[Move], float]  # A partner takes the move that it likes best, give or take 1.
_TRIES = 40
_CARDS_ARRANGED = 8  # At the top of the stock. Few more are drawn before the bot decides again.
_A_SITUATION = 1000  # More than any two promises differ by.


def _attacks(move: Move) -> float:
    if move is DRAW:
        return 1
    if move is PASS:
        return 2.3  # Mostly one attack a turn, so that its cards last.
    if move.top is not None:
        return 2 if move.top.card.kind in (CardKind.DRAW_TWO, CardKind.WILD_PLAY_TWO) else 0
    if move.target is None:  # A lay. Wild cards are kept for double colour matches.
        return -1 if move.cards[0].colour is None else 0
    return 2 if move.colour_match and len(move.cards) == 2 else 0.9


def _draws_and_attacks(move: Move) -> float:
    return 3 if move is DRAW else _attacks(move)


def _keeps_its_hand(move: Move) -> float:
    """Scores a move for a partner that draws a card, and then takes one from the row."""
    if move is DRAW:
        return 3
    return move is PASS or (move.target is not None and len(move.cards) == 1 and not move.bonus)


def _sheds(move: Move) -> float:
    return len(move.cards)


def _plays_anything(move: Move) -> float:
    return 0


_STYLES = (
    _attacks,
    _draws_and_attacks,
    _draws_and_attacks,
    _keeps_its_hand,
    _sheds,
    _plays_anything,
)


@dataclass(frozen=True)
class Plan:
    """How the round goes on, up to the bot's next decision."""

    stock: list[Card]
    moves: list[Move]  # The partners' decisions.
    worth: float


def ordinary_move(now: Round, rng: Random) -> Move:
    return _best_liked(now, _plays_anything if now.caller is not None else _sheds, rng)


def best_plan(
    game: Game, chosen: Move | None, scene: Scene, unmet: Collection[str], rng: Random
) -> Plan:
    """The best of some random ways to go on, after the bot has `chosen` a move."""
    seat = scene.seat

    def attempt() -> tuple[Plan, bool]:
        """Makes one plan, and says whether another attempt could turn out otherwise."""
        now = game.round.copy()
        _arrange(now.stock, rng)
        stock = now.stock.copy()
        if chosen:
            now.play(chosen)
        styles = [rng.choice(_STYLES) for _ in now.hands]
        if rng.random() < 0.5:  # They work together.
            styles = styles[:1] * now.seats
        moves = _play_partners(now, seat, game.forfeited, styles, rng)
        was_free = bool(moves) or len(now.stock) != len(stock)
        if now.winner is not None:
            return Plan(stock, moves, scene.a_new_round), was_free
        met = sum(scene.situations[name](now) for name in unmet)
        # Bots call and catch, and what that leads to shows only at their turn.
        while now.winner is None and now.caller is not None:
            now.play(now.legal[0])
            _play_partners(now, seat, game.forfeited, styles, rng)
        outlook = scene.promise(now) if now.winner is None else scene.a_new_round
        return Plan(stock, moves, _A_SITUATION * met + outlook), was_free

    first, was_free = attempt()
    others = [attempt()[0] for _ in range(_TRIES)] if was_free else []
    return max([first, *others], key=lambda plan: plan.worth)


def _arrange(stock: list[Card], rng: Random) -> None:
    for place in range(max(len(stock) - _CARDS_ARRANGED, 0), len(stock))[::-1]:
        other = int(rng.random() * (place + 1))
        stock[place], stock[other] = stock[other], stock[place]


def _play_partners(
    now: Round, seat: int, forfeited: Collection[int], styles: Sequence[Style], rng: Random
) -> list[Move]:
    """Plays until the bot is to decide or the round ends. Gives the partners' decisions."""
    moves = []
    while now.winner is None:
        if len(now.legal) == 1 or now.seat in forfeited:
            now.play(now.legal[0])
            continue
        if now.seat == seat:
            break
        if now.phase is Phase.CALL:
            move = PASS  # So that it can be caught.
        else:
            style = _plays_anything if now.phase is Phase.CATCH else styles[now.seat]
            move = _best_liked(now, style, rng, goes_out=style is _sheds)
        moves.append(move)
        now.play(move)
    return moves


def _best_liked(now: Round, style: Style, rng: Random, goes_out: bool = True) -> Move:
    held = len(now.hands[now.seat])
    moves = [move for move in now.legal if goes_out or len(move.cards) < held] or now.legal
    return max(moves, key=lambda move: style(move) + rng.random())
