"""A game in plain sentences, for the terminal and the site."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from dos_referee.records.record import Forfeit
from dos_referee.records.replay import Replay
from dos_referee.rules import events as ev
from dos_referee.rules.cards import Card, CardKind, Top
from dos_referee.rules.moves import Move, MoveKind

# A sentence keeps its cards apart from its words, so that each medium can colour them.
Words = list[str | Card | Top]

_FACES = {
    CardKind.WILD_NUMBER: "#",
    CardKind.DRAW_TWO: "Draw Two",
    CardKind.SKIP: "Skip",
    CardKind.REVERSE: "Reverse",
    CardKind.WILD_DOS: "Wild DOS",
    CardKind.WILD_PLAY_TWO: "Wild Play Two",
}
_CAUSES = {
    ev.DrawCause.DOUBLE_COLOUR_MATCH: " for the double colour match",
    ev.DrawCause.CAUGHT: " for being caught",
    ev.DrawCause.ACTION_CARD: " for the action card",
    ev.DrawCause.DEMAND: " for the demand",
}
_COUNTS = {1: "one", 2: "two", 3: "three", 4: "four"}


def card_name(card: Card | Top) -> str:
    if isinstance(card, Top):
        given = "" if card.card.colour else f" as {card.colour.name.lower()}"
        return card_name(card.card) + given
    face = _FACES.get(card.kind, str(card.number))
    return f"{card.colour.name.lower()} {face}" if card.colour else face


def plain(words: Words, write: Callable[[Card | Top], str] = card_name) -> str:
    return "".join(word if isinstance(word, str) else write(word) for word in words)


def listed(cards: Sequence[Card | Top], between: str = ", ") -> Words:
    return [word for card in cards for word in (between, card)][1:]


@dataclass(frozen=True)
class Line:
    round: int
    step: int | None  # None for what is nobody's step, such as the deal or the result.
    words: Words


class Narrator:
    """Tells events as they come. Given only what one seat was told, it gives nothing else away."""

    def __init__(self, names: Sequence[str], forfeits: Sequence[Forfeit] = ()) -> None:
        self._names = names
        self._forfeits = forfeits
        self._round = 0
        self._steps = 0
        self._dealing = False
        self._bonus_due = False

    def tell(self, events: Sequence[ev.Event]) -> Iterator[Line]:
        for turned_up, run in groupby(events, lambda event: isinstance(event, ev.TurnedUp)):
            if turned_up:
                cards = [event for event in run if isinstance(event, ev.TurnedUp)]
                yield Line(self._round, None, self._turned_up(cards))
                continue
            for event in run:
                if words := self._words(event):
                    step = self._steps if isinstance(event, ev.Moved) else None
                    yield Line(self._round, step, words)

    def _turned_up(self, events: list[ev.TurnedUp]) -> Words:
        if events[0].pile is None:
            opening = "The row starts with " if self._dealing else "The row is refilled with "
            return [opening, *listed([event.card for event in events], " and "), "."]
        left, right = {event.pile: event.card for event in events}.values()
        return ["The piles start with ", left, " on the left and ", right, " on the right."]

    def _words(self, event: ev.Event) -> Words:
        names = self._names
        match event:
            case ev.RoundStarted(number, dealer):
                self._round, self._dealing = number, True
                return [f"{names[dealer]} deals."]
            case ev.TurnStarted():
                self._dealing = self._bonus_due = False
            case ev.Received(seat, cards):
                verb = "is dealt" if self._dealing else "gets"
                return [f"{names[seat]} {verb} ", *listed(cards), "."]
            case ev.Moved(seat, move):
                self._steps += 1
                return [names[seat], *self._move(move), "."]
            case ev.Drew(seat, count, cause) if cause is not ev.DrawCause.CHOICE:
                return [f"{names[seat]} draws {_COUNTS.get(count, count)}{_CAUSES.get(cause, '')}."]
            case ev.Reshuffled(count):
                return [f"The discards are shuffled into a new stock of {count}."]
            case ev.Reversed(clockwise):
                return [f"Play now goes {'clockwise' if clockwise else 'anticlockwise'}."]
            case ev.Skipped(seat):
                return [f"{names[seat]} loses a turn."]
            case ev.Demanded(seat, count):
                return [f"{names[seat]} must play two cards, or draw {_COUNTS[count]}."]
            case ev.Forfeited(seat):
                reasons = [f" {each.reason}" for each in self._forfeits if each.seat == seat]
                return [f"{names[seat]} forfeits.", *reasons]
            case ev.RoundEnded(winner, points, hands, scores):
                how = "has the fewest points at the turn limit" if hands[winner] else "goes out"
                return [f"{names[winner]} {how} and scores {points}. {self._scores(scores)}"]
            case ev.GameEnded(winner, _):
                return ["Nobody wins." if winner is None else f"{names[winner]} wins the game."]
        return []

    def _move(self, move: Move) -> Words:
        if move.target is not None:
            self._bonus_due |= move.colour_match
            bonus = ": a colour match" if len(move.cards) == 1 else ": a double colour match"
            played = listed(move.cards, " + ")
            return [" matches ", *played, " on ", move.target, bonus if move.colour_match else ""]
        if move.top is not None:
            return [
                " plays ",
                *listed([*move.cards[:-1], move.top], " + "),
                f" on the {move.pile}",
            ]
        if move.kind is MoveKind.LAY:
            return [" lays ", move.cards[0], " as a bonus" if self._bonus_due else " in the row"]
        return [_PLAIN_MOVES[move.kind]]

    def _scores(self, scores: Sequence[int]) -> str:
        pairs = zip(self._names, scores, strict=True)
        return "Scores: " + ", ".join(f"{name} {score}" for name, score in pairs) + "."


_PLAIN_MOVES = {
    MoveKind.CALL: ' calls "DOS!"',
    MoveKind.CATCH: " catches the missed call",
    MoveKind.DRAW: " draws",
    MoveKind.PASS: " passes",
}


def narrate(replay: Replay, names: Sequence[str]) -> Iterator[Line]:
    narrator = Narrator(names, replay.forfeits)
    yield from narrator.tell(replay.opening)
    for step in replay:
        yield from narrator.tell(step.events)
