"""Reviews of games that are played in the test's own process."""

from dos_referee.records.export import export_game
from dos_referee.records.record import GameRecord, pack_moves
from dos_referee.rules.deal import Deal
from dos_sdk import Move, MoveKind, position
from dos_sdk.house.greedy import Greedy
from dos_tournaments.authoring.debug import PastSeat
from dos_tournaments.authoring.review.playouts import plan_from
from tests.support.games import new_game

greedy = Greedy().choose


def without(is_avoided):
    """house:greedy's `choose`, but it avoids some moves whenever it can."""

    def choose(view):
        view.legal = tuple(move for move in view.legal if not is_avoided(move)) or view.legal
        return greedy(view)

    return choose


no_pairs = without(lambda move: len(move.cards) == 2)
no_calls = without(lambda move: move.kind is MoveKind.CALL)


def games_of(choose, rules, count, name="owl"):
    """Its games against house:greedy, from each seat in turn."""
    games = []
    for number in range(count):
        game, seat, picks = new_game(rules, number), number % rules.seats, []
        while not game.over:
            move = game.legal[0]
            if game.needs_decision:
                move = (choose if game.seat == seat else greedy)(game.view(game.seat))
                picks.append(game.legal.index(move))
            game.play(move)
        record = GameRecord(rules, Deal.of(b"tests", number), pack_moves(picks))
        names = [name if each == seat else "house:greedy" for each in range(rules.seats)]
        games.append(PastSeat(export_game(str(number + 1), names, record), rules, seat, 0))
    return games


def advice_of(choose, games):
    return [{each.step: choose(each.view) for each in past.decisions()} for past in games]


def choice_between(hand, played, coached, **table):
    """A position, and the plans that start with two of its moves."""
    view = position(hand, **table)
    return view, plan_from(view, Move.parse(played)), plan_from(view, Move.parse(coached))
