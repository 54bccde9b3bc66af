"""The viewer's sentences. In them `{0}` stands for a seat's name and `{R5}` for a card."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from dos_referee.records.narration import Narrator, card_name, plain
from dos_referee.records.record import Forfeit
from dos_referee.rules.cards import CARDS, TOPS, Card, Top
from dos_referee.rules.events import Event, Moved, Received
from dos_referee.rules.moves import CALL, PASS
from dos_referee.rules.view import Phase

_MARK = re.compile(r"\{([^}]+)\}")
_CARD_NAMES = {card.notation: card_name(card) for card in CARDS} | {
    notation: card_name(top) for notation, top in TOPS.items()
}
_NO_BRACES = str.maketrans("{}", "()")
_PASSES = {
    Phase.TURN: "plays no more",
    Phase.CALL: 'has two cards and fails to call "DOS"',
    Phase.CATCH: "lets the missed call go",
}


class Caption(NamedTuple):
    text: str
    only_for: int | None  # The seat whose secret it is.


class Captioner:
    def __init__(self, seats: int, forfeits: Sequence[Forfeit]) -> None:
        self._names = [f"{{{seat}}}" for seat in range(seats)]
        unmarked = [replace(each, reason=each.reason.translate(_NO_BRACES)) for each in forfeits]
        self._narrator = Narrator(self._names, unmarked)

    def tell(self, events: Sequence[Event], phase: Phase) -> list[Caption]:
        """`phase` is the one in which the move was made, if the events begin with a move."""
        captions = [
            Caption(plain(line.words, _mark), seat)
            for seat, run in groupby(events, _whose_secret)
            for line in self._narrator.tell(list(run))
        ]
        if isinstance(events[0], Moved):
            captions[0] = Caption(self._explained(captions[0].text, events[0], phase), None)
        return captions

    def _explained(self, sentence: str, moved: Moved, phase: Phase) -> str:
        if moved.move is PASS:
            return f"{self._names[moved.seat]} {_PASSES[phase]}."
        if moved.move is CALL:
            return f'{self._names[moved.seat]} has two cards and calls "DOS!"'
        if moved.move.colour_match and len(moved.move.cards) == 2:
            others = self._names[1 - moved.seat] if len(self._names) == 2 else "each other seat"
            return f"{sentence.removesuffix('.')}, so {others} will draw one."
        return sentence


def spelled_out(text: str, names: Sequence[str]) -> str:
    words = _CARD_NAMES | {str(seat): name for seat, name in enumerate(names)}
    parts = _MARK.split(text)
    parts[1::2] = [words[mark] for mark in parts[1::2]]
    return "".join(parts)


def _mark(card: Card | Top) -> str:
    return f"{{{card.notation}}}"


def _whose_secret(event: Event) -> int | None:
    return event.seat if isinstance(event, Received) else None
