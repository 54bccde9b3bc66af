"""The game export: one game to a line of JSON, complete without us. See docs/formats.md."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from dos_referee.records.record import Forfeit, GameRecord
from dos_referee.records.replay import Replay, check_version
from dos_referee.rules.cards import Card
from dos_referee.rules.deal import RULES_VERSION, Shuffler
from dos_referee.rules.game import Game
from dos_referee.rules.moves import Move
from dos_referee.rules.round import Round
from dos_referee.rules.settings import Rules

Export = dict[str, Any]
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class _Recorder:
    """Shuffles as another shuffler does, and notes the results."""

    def __init__(self, shuffler: Shuffler) -> None:
        self._shuffler = shuffler
        self.stocks: dict[int, list[list[str]]] = {}

    def shuffle(self, cards: list[Card], round_number: int, reshuffles: int) -> list[Card]:
        shuffled = self._shuffler.shuffle(cards, round_number, reshuffles)
        self.stocks.setdefault(round_number, []).append([card.notation for card in shuffled])
        return shuffled


def export_game(
    game_id: str, bots: Sequence[str], record: GameRecord, shuffler: Shuffler | None = None
) -> Export:
    """The game's export. A `shuffler` is for a game whose decks did not come from its deal."""
    export: Export = json.loads(export_line(game_id, bots, record, None, shuffler))
    return export


def export_line(
    game_id: str,
    bots: Sequence[str],
    record: GameRecord,
    more: Export | None = None,
    shuffler: Shuffler | None = None,
) -> str:
    """The game as one line of JSON, which ends with the keys of `more`.

    The steps are written by hand, in half the time. No move's notation needs escaping.
    """
    recorder = _Recorder(shuffler or record.deal)
    replay = Replay.of(record, recorder, quiet=True)
    game = replay.game
    steps: dict[Round, list[str]] = defaultdict(list)
    for move in replay.moves():
        now = game.round
        legal = '","'.join([each.notation for each in now.legal])
        steps[now].append(f'{{"seat":{now.seat},"legal":["{legal}"],"move":"{move.notation}"}}')
    steps.setdefault(game.round, [])  # A forfeit can end a round before its first step.

    rounds = []
    for played, round_steps in steps.items():
        deck, *reshuffles = recorder.stocks[played.number]
        start = {"dealer": played.dealer, "deck": deck, "reshuffles": reshuffles}
        end = {"winner": played.winner, "points": None if played.winner is None else played.points}
        rounds.append(_object_around(start, "steps", round_steps, end))

    rules = record.rules
    heading = {
        "id": game_id,
        "edition": str(rules.edition),
        "options": rules.options,
        "target": rules.target,
        "bots": list(bots),
        "winner": game.winner,
        "scores": game.scores,
        "forfeits": [asdict(forfeit) for forfeit in record.forfeits],
        "deal": record.deal.key.hex(),
        "seeds": [record.deal.seed(seat) for seat in range(rules.seats)],
        "rules_version": record.version,
    }
    return _object_around(heading, "rounds", rounds, more or {})


def _object_around(before: Export, key: str, written: list[str], after: Export) -> str:
    """A JSON object with a list in its middle, whose items are JSON already."""
    end = f",{_encode(after)[1:]}" if after else "}"
    return f'{_encode(before)[:-1]},"{key}":[{",".join(written)}]{end}'


class _WrittenDecks:
    """Shuffles as an export says."""

    def __init__(self, rounds: list[Export]) -> None:
        self._stocks = [[played["deck"], *played["reshuffles"]] for played in rounds]

    def shuffle(self, cards: list[Card], round_number: int, reshuffles: int) -> list[Card]:
        if round_number > len(self._stocks) or reshuffles >= len(self._stocks[round_number - 1]):
            raise ValueError(f"round {round_number} lacks a deck or a reshuffle")
        written = [Card.parse(text) for text in self._stocks[round_number - 1][reshuffles]]
        if sorted(written) != sorted(cards):
            raise ValueError(f"a shuffle in round {round_number} has the wrong cards")
        return written


def replay_export(export: Export) -> Replay:
    """Play a game back from its decks and moves. One that breaks the rules raises ValueError."""
    check_version(export.get("rules_version", RULES_VERSION))
    rules = Rules.of(export["edition"], len(export["bots"]), export["target"], export["options"])
    moves = (step["move"] for played in export["rounds"] for step in played["steps"])

    def next_move(game: Game) -> Move:
        written = next(moves, None)
        if written is None:
            raise ValueError(f"the moves run out in round {game.round.number}")
        return Move.parse(written)

    forfeits = [
        Forfeit(forfeit["seat"], forfeit["step"], forfeit["verdict"], forfeit["reason"])
        for forfeit in export["forfeits"]
    ]
    return Replay(rules, _WrittenDecks(export["rounds"]), next_move, forfeits)
